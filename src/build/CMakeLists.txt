if(NOT KILN_TOOLS)
  return()
endif()

find_package(Threads REQUIRED)
set(KILN_GLSLANG_DIR "" CACHE PATH "Where glslang and SPIRV-Tools are, if not the system's")
find_package(SPIRV-Tools CONFIG REQUIRED HINTS ${KILN_GLSLANG_DIR})
find_package(SPIRV-Tools-opt CONFIG REQUIRED HINTS ${KILN_GLSLANG_DIR})
find_package(glslang CONFIG REQUIRED HINTS ${KILN_GLSLANG_DIR})
foreach(part core glsl hlsl msl cpp reflect c)
  find_package(spirv_cross_${part} CONFIG REQUIRED)
endforeach()
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.h REQUIRED)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv>=1.44)
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER sources EXCLUDE REGEX "/wgpu(_absent)?\\.c$")
kiln_add_library(build DESCRIPTION "Building packs from manifests" HEADERS build tools
  SOURCES ${sources} identity.c)
# libuv's header needs POSIX, and that of SPIRV-Tools defines a global in each C file that has it.
target_compile_definitions(shaderkiln_build PRIVATE _GNU_SOURCE
  $<$<BOOL:${MSVC}>:strcasecmp=_stricmp> $<$<BOOL:${WIN32}>:NOMINMAX>
  $<$<COMPILE_LANGUAGE:C>:kDefaultMaxIdBound=kiln_spirv_id_bound>)
# glslang is built without type information, which a sanitizer would otherwise ask for.
target_compile_options(shaderkiln_build PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-rtti>)
target_include_directories(shaderkiln_build SYSTEM PRIVATE ${SPIRV_HEADERS_DIR} ${CURL_INCLUDE_DIR})
set(compilers glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
  SPIRV-Tools-opt spirv-cross-c)
set(libraries ${compilers} PkgConfig::UV PkgConfig::YAML)
# Installed, the static library names the very compilers that it was built against, since their C++
# interfaces change between versions. A program that is linked as C also lacks the C++ library.
kiln_list_libraries(needs ${libraries})
set(cxx ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
target_link_libraries(shaderkiln_build PRIVATE "$<BUILD_INTERFACE:${libraries}>"
  "$<INSTALL_INTERFACE:${needs}>" shaderkiln::zstd "$<$<LINK_LANGUAGE:C>:${cxx}>")
set_property(TARGET shaderkiln_build PROPERTY KILN_STATIC_NEEDS ${needs} ${cxx})
get_target_property(glslang_type glslang::glslang TYPE)
string(COMPARE EQUAL ${glslang_type} STATIC_LIBRARY static)
set(KILN_STATIC_COMPILERS ${static} CACHE INTERNAL "")

# libcurl is loaded at run time, and only for a remote cache.
set(curl libcurl.so.4)
if(WIN32)
  set(curl libcurl.dll)
elseif(APPLE)
  set(curl libcurl.4.dylib)
endif()
target_compile_definitions(shaderkiln_build PRIVATE KILN_CURL_LIBRARY="${curl}")

# wgpu-native is loaded at run time, and only to validate WGSL.
set(KILN_WGPU_DIR "" CACHE PATH "Where wgpu-native's include/ and lib/ are")
set(KILN_WGPU_LIBRARY "" CACHE FILEPATH "Where it is at run time, if not where it is now")
find_path(wgpu_include wgpu.h HINTS ${KILN_WGPU_DIR} PATH_SUFFIXES include include/webgpu NO_CACHE)
find_library(wgpu_library ${CMAKE_SHARED_LIBRARY_PREFIX}wgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX}
  HINTS ${KILN_WGPU_DIR} PATH_SUFFIXES lib NO_CACHE)
if(wgpu_include AND wgpu_library)
  if(KILN_WGPU_LIBRARY)
    set(wgpu_library ${KILN_WGPU_LIBRARY})
  endif()
  target_sources(shaderkiln_build PRIVATE compile/wgpu.c)
  set_source_files_properties(compile/wgpu.c PROPERTIES
    COMPILE_OPTIONS "-isystem;${wgpu_include}"
    COMPILE_DEFINITIONS KILN_WGPU_LIBRARY="${wgpu_library}")
  set(KILN_HAS_WGPU ON CACHE INTERNAL "")
elseif(KILN_WGPU_DIR)
  message(FATAL_ERROR "${KILN_WGPU_DIR} has no include/wgpu.h and lib/libwgpu_native")
else()
  message(STATUS "No wgpu-native, so WGSL cannot be built: see docs/building.md")
  target_sources(shaderkiln_build PRIVATE compile/wgpu_absent.c)
  set(KILN_HAS_WGPU OFF CACHE INTERNAL "")
endif()

# Cache keys cover all the code that a result depends on.
file(GLOB_RECURSE hashed ../core/*.[ch] ../pack/*.[ch] *.[ch] *.cpp)
foreach(library IN LISTS compilers ITEMS glslang::MachineIndependent spirv-cross-glsl)
  if(TARGET ${library})
    list(APPEND hashed $<TARGET_FILE:${library}>)
  endif()
endforeach()
add_custom_command(OUTPUT identity.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${hashed}" -P ${PROJECT_SOURCE_DIR}/cmake/Identity.cmake
  DEPENDS ${hashed} ${PROJECT_SOURCE_DIR}/cmake/Identity.cmake VERBATIM)
