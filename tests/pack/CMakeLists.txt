set(pack ${CMAKE_CURRENT_BINARY_DIR}/sample.pack)
kiln_build_pack(test-pack-sample shaders.yaml ${pack})
kiln_add_test(pack SOURCES test_pack.c)
add_dependencies(test-pack test-pack-sample)
target_include_directories(test-pack PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test-pack PRIVATE
  FRESH_PACK="${pack}" FORMAT_1_PACK="${CMAKE_CURRENT_SOURCE_DIR}/format-1.pack")

kiln_add_test(pack-forged SOURCES forged.c)
target_include_directories(test-pack-forged PRIVATE ${PROJECT_SOURCE_DIR}/src)

set(pack ${CMAKE_CURRENT_BINARY_DIR}/wide.pack)
kiln_build_pack(test-pack-wide wide.yaml ${pack})
kiln_add_test(pack-names SOURCES names.c LIBRARIES test-pack-wide)
target_compile_definitions(test-pack-names PRIVATE WIDE_PACK="${pack}")
