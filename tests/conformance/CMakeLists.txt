# The demo draws the same scene on every back end, with no mixed frame, miss or validation message.
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
add_executable(compare-pictures pictures.c)
set_target_properties(compare-pictures PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(compare-pictures PRIVATE PkgConfig::STB)
foreach(backend IN LISTS KILN_BACKENDS)
  add_test(NAME demo-scene-${backend}
    COMMAND demo --backend ${backend} --validate --variants 2 --bare --png ${backend}.png)
  set_tests_properties(demo-scene-${backend} PROPERTIES FIXTURES_SETUP scenes)
endforeach()
list(TRANSFORM KILN_BACKENDS APPEND .png OUTPUT_VARIABLE pictures)
add_test(NAME demo-scenes-agree COMMAND compare-pictures ${pictures})
set_tests_properties(demo-scenes-agree PROPERTIES FIXTURES_REQUIRED scenes)
