pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)

add_library(bench-draw-scene STATIC radix.c scene.c)
target_link_libraries(bench-draw-scene PUBLIC draw-stage test-support)

add_executable(bench-draw main.c trials.c vqsort.cpp)
target_link_libraries(bench-draw PRIVATE bench-draw-scene PkgConfig::HIGHWAY)
kiln_add_bench(draw COMMAND bench-draw --sizes)

add_executable(bench-draw-vulkan vulkan.c)
target_link_libraries(bench-draw-vulkan PRIVATE bench-draw-scene)
kiln_add_bench(draw-vulkan COMMAND bench-draw-vulkan --draws 20000)
