find_package(Threads REQUIRED)
add_library(test-rig STATIC rig.c)
target_link_libraries(test-rig PUBLIC test-support Threads::Threads)

foreach(name gate catalogs timed storage model faults)
  kiln_add_test(warmup-${name} SOURCES ${name}.c LIBRARIES test-rig)
endforeach()
kiln_add_test(warmup-workers SOURCES workers.c LIBRARIES test-rig LABELS threads)

set(pack ${CMAKE_CURRENT_BINARY_DIR}/shaders.pack)
kiln_add_test(warmup-packs SOURCES packs.c LIBRARIES test-rig example-kiln)
target_compile_definitions(test-warmup-packs PRIVATE TEST_PACK="${pack}")
# Built by a test, so that a machine without wgpu-native fails only here. The Vulkan drivers that
# wgpu-native loads and unloads leave memory behind, which is no leak of the tool's.
add_test(NAME warmup-packs-build COMMAND shaderkiln-cli build
  ${CMAKE_CURRENT_SOURCE_DIR}/shaders/shaders.yaml -o ${pack} --cache ${PROJECT_BINARY_DIR}/cache)
set_tests_properties(warmup-packs-build PROPERTIES
  FIXTURES_SETUP wgsl-pack ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
set_tests_properties(warmup-packs PROPERTIES FIXTURES_REQUIRED wgsl-pack)
