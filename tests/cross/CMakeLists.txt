if(NOT CMAKE_CROSSCOMPILING)
  return()
endif()

# A user's program, on the shared libraries.
set(consumer ${PROJECT_SOURCE_DIR}/tests/install/consumer)
set(pack ${CMAKE_CURRENT_BINARY_DIR}/game.pack)
kiln_build_pack(cross-pack ${consumer}/shaders/shaders.yaml ${pack})
add_executable(cross-game ${consumer}/game.c)
target_link_libraries(cross-game PRIVATE cross-pack shaderkiln_vulkan_shared shaderkiln_gles_shared)
add_test(NAME cross-shared COMMAND cross-game ${pack})

if(KILN_TOOLS)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME cross-tool COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set(environment SHADERKILN=${SHADERKILN_EXECUTABLE} FOREIGN=$<TARGET_FILE:shaderkiln-cli>
    "EMULATOR=${emulator}" PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(cross-tool PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endif()
