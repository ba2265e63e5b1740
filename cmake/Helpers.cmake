if(MSVC)
  # C11 atomics need Visual Studio 2022 17.5 and this switch. clang-cl has them without it.
  add_compile_options(/W3 /utf-8 $<$<COMPILE_LANG_AND_ID:C,MSVC>:/experimental:c11atomics>
    $<$<BOOL:${KILN_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wformat=2 -Wundef
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wwrite-strings>"
    $<$<BOOL:${KILN_WERROR}>:-Werror>)
endif()
if(KILN_SANITIZE)
  add_compile_options(-fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${KILN_SANITIZE})
endif()

# Adds every folder that matches a pattern and has a CMakeLists.txt.
function(kiln_add_folders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB lists CONFIGURE_DEPENDS ${patterns})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# kiln_add_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...]) makes the cmocka program test-NAME.
# Tests labelled "threads" also run under ThreadSanitizer.
function(kiln_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(test-${name} ${arg_SOURCES})
  set_target_properties(test-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test-${name} PRIVATE shaderkiln test-support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT 900)
endfunction()

# kiln_add_bench(NAME COMMAND ...) adds a step to `make bench`. Steps run one at a time.
function(kiln_add_bench name)
  if(NOT TARGET bench)
    add_custom_target(bench)
  endif()
  add_custom_target(run-bench-${name} ${ARGN} USES_TERMINAL VERBATIM)
  add_dependencies(bench run-bench-${name})
endfunction()

# kiln_build_pack(TARGET MANIFEST PACK) keeps PACK up to date for a test, benchmark or example.
function(kiln_build_pack target manifest pack)
  shaderkiln_add_pack(${target} MANIFEST ${manifest} OUTPUT ${pack}
    CACHE ${PROJECT_BINARY_DIR}/cache)
endfunction()
