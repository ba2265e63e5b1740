# The command line, tested as users call it, beside the compilers' own tools.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
string(COMPARE NOTEQUAL "${KILN_SANITIZE}" "" sanitized)
set(environment SHADERKILN=$<TARGET_FILE:shaderkiln-cli>
  SHADERKILN_RUNTIME=$<TARGET_FILE:shaderkiln>
  SHADERKILN_LINK_FLAGS=$<$<BOOL:${sanitized}>:-fsanitize=${KILN_SANITIZE}>)
if(KILN_GLSLANG_DIR)
  list(APPEND environment "PATH=${KILN_GLSLANG_DIR}/bin:$ENV{PATH}")
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli- name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS compilers TIMEOUT 900)
endforeach()

# These need Chromium, zsh and fish, so they run only under `ctest -C Extras`: `make test-extras`.
foreach(name browser shells)
  add_test(NAME cli-${name} CONFIGURATIONS Extras
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/extra_${name}.py)
  set_tests_properties(cli-${name} PROPERTIES ENVIRONMENT "${environment}" LABELS extras TIMEOUT 900)
endforeach()

if(NOT KILN_HAS_WGPU)
  message(WARNING "The WGSL tests need wgpu-native: see docs/building.md")
  set_tests_properties(cli-wgsl PROPERTIES DISABLED ON)
endif()
