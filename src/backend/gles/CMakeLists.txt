# The OpenGL ES back end needs only the headers: every function comes from the host's loader.
find_path(KILN_GLES_INCLUDE_DIR GLES3/gl32.h)
if(NOT KILN_GLES_INCLUDE_DIR)
  message(STATUS "No OpenGL ES headers (Debian: libgles-dev): shaderkiln_gles is not built")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
kiln_add_library(gles DESCRIPTION "The OpenGL ES back end" HEADERS gles gles_encoder
  SOURCES ${sources})
target_include_directories(shaderkiln_gles SYSTEM PRIVATE ${KILN_GLES_INCLUDE_DIR})
