cmake_minimum_required(VERSION 3.22)
file(STRINGS include/shaderkiln/core.h version REGEX "define KILN_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(shaderkiln VERSION ${version} LANGUAGES C
  DESCRIPTION "Shader variants, pipeline warm-up and draw batching")

option(KILN_TOOLS "Build the build library and the command-line tool" ON)
include(CMakeDependentOption)
cmake_dependent_option(KILN_DEVELOP "Build the tests, benchmarks and examples"
  ${PROJECT_IS_TOP_LEVEL} KILN_TOOLS OFF)
option(KILN_RUNTIME_TESTS "Build the tests that need neither the tools nor a GPU" OFF)
option(KILN_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WERROR "Treat warnings as errors" OFF)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(KILN_TOOLS)
  enable_language(CXX)
  find_package(PkgConfig REQUIRED)
endif()

include(cmake/Helpers.cmake)
include(cmake/Libraries.cmake)
include(cmake/ShaderkilnAddPack.cmake)

# Each part under src/ adds its own sources to the run time, or makes a library of its own.
kiln_add_library(runtime DESCRIPTION "Packs, pipeline warm-up and draw lists"
  HEADERS backend core draw encoder pack pipeline sort state usage warmup)
kiln_add_folders(src/* src/backend/*)

if(KILN_INSTALL)
  include(cmake/Install.cmake)
endif()

if(KILN_DEVELOP)
  enable_testing()
  kiln_add_folders(examples/* tests/* bench/*)
elseif(KILN_RUNTIME_TESTS)
  enable_testing()
  kiln_add_folders(tests/support tests/pack tests/warmup tests/draw tests/cross)
endif()
