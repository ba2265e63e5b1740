find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(shaderkiln SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_sources(shaderkiln PRIVATE error.c hash.c memory.c suggest.c)
