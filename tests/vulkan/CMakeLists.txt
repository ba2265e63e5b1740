set(pack ${CMAKE_CURRENT_BINARY_DIR}/shaders.pack)
kiln_build_pack(test-vulkan-pack shaders/shaders.yaml ${pack})

add_library(test-vulkan-fixture STATIC fixture.c loader.c)
target_link_libraries(test-vulkan-fixture PUBLIC conformance-shelf)
target_compile_definitions(test-vulkan-fixture PUBLIC TEST_PACK="${pack}")
add_dependencies(test-vulkan-fixture test-vulkan-pack)

foreach(name pipelines states priming cache faults)
  kiln_add_test(vulkan-${name} SOURCES ${name}.c LIBRARIES test-vulkan-fixture)
endforeach()
kiln_add_test(vulkan-workers SOURCES workers.c LIBRARIES test-vulkan-fixture LABELS threads)
