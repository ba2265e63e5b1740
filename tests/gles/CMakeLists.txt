set(pack ${CMAKE_CURRENT_BINARY_DIR}/shaders.pack)
kiln_build_pack(test-gles-pack shaders/shaders.yaml ${pack})
set(example ${CMAKE_CURRENT_BINARY_DIR}/example.pack)
kiln_build_pack(test-gles-example ../../examples/shaders/glsl/shaders.yaml ${example})
kiln_add_test(gles SOURCES context.c drawing.c faults.c fixture.c programs.c
  LIBRARIES conformance-rig)
target_compile_definitions(test-gles PRIVATE TEST_PACK="${pack}" EXAMPLE_PACK="${example}")
add_dependencies(test-gles test-gles-pack test-gles-example)

# Mesa offers program binaries only while its own cache is on.
set_tests_properties(gles PROPERTIES ENVIRONMENT
  "MESA_SHADER_CACHE_DISABLE=false;MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mesa")
