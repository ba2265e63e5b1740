# Defines shaderkiln::zstd if zstd is found. ZSTD_INCLUDE_DIR and ZSTD_LIBRARY choose a copy.
find_path(ZSTD_INCLUDE_DIR zstd.h)
find_library(ZSTD_LIBRARY NAMES zstd zstd_static libzstd)
if(ZSTD_INCLUDE_DIR AND ZSTD_LIBRARY AND NOT TARGET shaderkiln::zstd)
  add_library(shaderkiln::zstd INTERFACE IMPORTED GLOBAL)
  set_target_properties(shaderkiln::zstd PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${ZSTD_INCLUDE_DIR}" INTERFACE_LINK_LIBRARIES "${ZSTD_LIBRARY}")
endif()
