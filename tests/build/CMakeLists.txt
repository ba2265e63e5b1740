find_package(Threads REQUIRED)
kiln_add_test(builder SOURCES test_builder.c LIBRARIES shaderkiln::build Threads::Threads
  LABELS threads compilers)
target_compile_definitions(test-builder PRIVATE _POSIX_C_SOURCE=200809L
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples/shaders" SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/scratch"
  HAS_WGPU=$<BOOL:${KILN_HAS_WGPU}>)

foreach(name damage editing)
  kiln_add_test(${name} SOURCES test_${name}.c LIBRARIES shaderkiln::build)
  target_compile_definitions(test-${name} PRIVATE _POSIX_C_SOURCE=200809L
    SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
