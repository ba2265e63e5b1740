add_library(test-usage-project STATIC project.c)
target_link_libraries(test-usage-project PUBLIC test-rig shaderkiln::build)
target_compile_definitions(test-usage-project PUBLIC _POSIX_C_SOURCE=200809L
  SOURCES="${CMAKE_CURRENT_SOURCE_DIR}" SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/scratch")

kiln_add_test(usage-record SOURCES record.c LIBRARIES test-usage-project LABELS threads)
kiln_add_test(usage-log SOURCES log.c LIBRARIES test-usage-project)
kiln_add_test(usage-reload SOURCES reload.c LIBRARIES test-usage-project LABELS threads)
kiln_add_test(usage-vulkan SOURCES vulkan.c LIBRARIES test-usage-project test-vulkan-fixture)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME usage-demo COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_demo.py)
set_tests_properties(usage-demo PROPERTIES TIMEOUT 900
  ENVIRONMENT "SHADERKILN=$<TARGET_FILE:shaderkiln-cli>;DEMO=$<TARGET_FILE:demo>")
