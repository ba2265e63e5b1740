pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
target_link_libraries(shaderkiln PRIVATE PkgConfig::ZSTD)
target_sources(shaderkiln PRIVATE
  decoder.c lookup.c names.c pack.c reflection.c tokens.c usage.c variant.c)
