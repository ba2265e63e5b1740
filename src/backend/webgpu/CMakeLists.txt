# The WebGPU back end needs only webgpu.h: the host links its own implementation.
find_path(webgpu_include webgpu.h HINTS ${KILN_WGPU_DIR}
  PATH_SUFFIXES include include/webgpu webgpu NO_CACHE)
if(NOT webgpu_include)
  message(STATUS "No webgpu.h, so shaderkiln_webgpu is not built: see docs/webgpu.md")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
# Only an ELF library can leave its wgpu* calls for the program to supply.
set(kind "")
if(WIN32 OR APPLE)
  set(kind STATIC_ONLY)
endif()
kiln_add_library(webgpu DESCRIPTION "The WebGPU back end" HEADERS webgpu webgpu_encoder
  SOURCES ${sources} INCLUDES ${webgpu_include} ${kind})
if(EXISTS ${webgpu_include}/wgpu.h)
  target_compile_definitions(shaderkiln_webgpu PRIVATE KILN_FOR_WGPU_NATIVE)
endif()
