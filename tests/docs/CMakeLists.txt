# The manual's snippets and links. web/test runs web_snippets.py, which needs TypeScript.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment SHADERKILN=$<TARGET_FILE:shaderkiln-cli> DEMO=$<TARGET_FILE:demo>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli CC=${CMAKE_C_COMPILER} WGPU_DIR=${KILN_WGPU_DIR})

foreach(name prose snippets)
  add_test(NAME docs-${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(docs-${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endforeach()

if(NOT KILN_HAS_WGPU)
  message(WARNING "The manual's snippets need wgpu-native: see docs/building.md")
  set_tests_properties(docs-snippets PROPERTIES DISABLED ON)
endif()
