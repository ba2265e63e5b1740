find_package(Threads REQUIRED)
kiln_add_test(builder SOURCES test_builder.c LIBRARIES shaderkiln::build Threads::Threads
  LABELS threads compilers)
target_compile_definitions(test-builder PRIVATE _POSIX_C_SOURCE=200809L
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples/shaders" SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/scratch"
  HAS_WGPU=$<BOOL:${KILN_HAS_WGPU}>)

kiln_add_test(damage SOURCES test_damage.c LIBRARIES shaderkiln::build)
target_compile_definitions(test-damage PRIVATE _POSIX_C_SOURCE=200809L
  SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/damage")
