# The Vulkan back end needs only the headers: every function comes from the host's loader.
find_path(KILN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
if(NOT KILN_VULKAN_INCLUDE_DIR)
  message(STATUS "No Vulkan headers: shaderkiln_vulkan is not built")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
kiln_add_library(vulkan DESCRIPTION "The Vulkan back end" HEADERS vulkan vulkan_encoder
  SOURCES ${sources} INCLUDES ${KILN_VULKAN_INCLUDE_DIR})
target_compile_definitions(shaderkiln_vulkan PRIVATE VK_NO_PROTOTYPES)
