add_library(draw-model STATIC model.c)
target_link_libraries(draw-model PUBLIC test-support)

kiln_add_test(draw-sort SOURCES sort.c)
kiln_add_test(draw-state SOURCES state.c LIBRARIES draw-model)
kiln_add_test(draw-list SOURCES list.c rig.c LIBRARIES draw-model m)
kiln_add_test(draw-errors SOURCES errors.c rig.c LIBRARIES draw-model)
find_package(Threads REQUIRED)
kiln_add_test(draw-threads SOURCES threads.c rig.c LIBRARIES draw-model Threads::Threads LABELS threads)
kiln_add_test(draw-random SOURCES random.c world.c world_check.c LIBRARIES draw-model m)

if(NOT KILN_DEVELOP)
  return()
endif()

# Shared with the Vulkan benchmark.
set(pack ${CMAKE_CURRENT_BINARY_DIR}/shapes.pack)
kiln_build_pack(draw-pack shaders/shaders.yaml ${pack})
add_library(draw-stage STATIC stage.c)
add_dependencies(draw-stage draw-pack)
target_compile_definitions(draw-stage INTERFACE STAGE_PACK="${pack}")
target_include_directories(draw-stage PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(draw-stage PUBLIC example-kiln m)

kiln_add_test(draw-vulkan SOURCES vulkan.c LIBRARIES draw-stage)
