# ../build/width.py runs this on each of its projects.
add_executable(bench-calls backend.c build.c draw.c main.c pack.c stopwatch.c warmup.c)
target_link_libraries(bench-calls PRIVATE example-portable shaderkiln::build test-support)
