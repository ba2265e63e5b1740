add_executable(bench-warmup-gate gate.c)
target_link_libraries(bench-warmup-gate PRIVATE example-kiln)
kiln_add_bench(warmup-gate COMMAND bench-warmup-gate)

find_package(Threads REQUIRED)
add_executable(bench-warmup baselines.c measure.c scene.c vulkan.c)
target_link_libraries(bench-warmup PRIVATE example-kiln Threads::Threads)
set(three ${CMAKE_CURRENT_BINARY_DIR}/threejs)
kiln_add_bench(warmup
  COMMAND python3 ${PROJECT_SOURCE_DIR}/examples/threejs/prepare.py ${three}
  COMMAND shaderkiln-cli build ${three}/shaders.yaml -o ${three}.pack --cache ${PROJECT_BINARY_DIR}/cache
  COMMAND bench-warmup ${three}.pack)
