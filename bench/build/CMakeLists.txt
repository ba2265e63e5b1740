add_executable(bench-pack pack.c)
target_link_libraries(bench-pack PRIVATE shaderkiln::build)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
kiln_add_bench(build
  COMMAND ${CMAKE_COMMAND} -E env
    PYTHONPATH=${PROJECT_SOURCE_DIR}/examples/threejs:${PROJECT_SOURCE_DIR}/tests/cli
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    ${CMAKE_CURRENT_BINARY_DIR}/work
  DEPENDS shaderkiln-cli bench-pack)
