add_library(test-support STATIC heap.c)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test-support PUBLIC shaderkiln PkgConfig::CMOCKA)
