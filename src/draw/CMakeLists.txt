file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(shaderkiln PRIVATE ${sources})

# The kernels count on the vectoriser, which GCC all but turns off at -O2 unless asked.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(kernels_portable.c kernels_avx2.c kernels_avx512.c
    TARGET_DIRECTORY shaderkiln PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
endif()
