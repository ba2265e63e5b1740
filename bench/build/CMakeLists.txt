add_executable(bench-pack pack.c)
target_link_libraries(bench-pack PRIVATE shaderkiln::build)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(python ${CMAKE_COMMAND} -E env
  PYTHONPATH=${PROJECT_SOURCE_DIR}/examples/threejs:${PROJECT_SOURCE_DIR}/tests/cli
  ${Python3_EXECUTABLE} -B)
set(folders ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_BINARY_DIR}/work)
kiln_add_bench(build COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${folders}
  DEPENDS shaderkiln-cli bench-pack)
kiln_add_bench(width COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/width.py ${folders}
  DEPENDS shaderkiln-cli bench-calls)
