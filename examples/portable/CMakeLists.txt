# One small renderer over all three back ends: #include "portable/gpu.h".
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET egl glesv2)
add_library(example-portable STATIC gles.c gpu.c vulkan.c)
target_link_libraries(example-portable PUBLIC example-kiln shaderkiln_gles PkgConfig::EGL)

set(backends vulkan gles)
if(KILN_HAS_WGPU)
  find_library(wgpu_library wgpu_native HINTS ${KILN_WGPU_DIR} PATH_SUFFIXES lib NO_CACHE REQUIRED)
  target_sources(example-portable PRIVATE webgpu.c)
  target_link_libraries(example-portable PUBLIC shaderkiln_webgpu ${wgpu_library})
  target_compile_definitions(example-portable PUBLIC GPU_HAS_WEBGPU)
  list(APPEND backends webgpu)
endif()
set(KILN_BACKENDS ${backends} CACHE INTERNAL "")
