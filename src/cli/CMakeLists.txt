if(NOT KILN_TOOLS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(shaderkiln-cli ${sources})
add_executable(shaderkiln::cli ALIAS shaderkiln-cli)
set_target_properties(shaderkiln-cli PROPERTIES OUTPUT_NAME shaderkiln)
target_compile_definitions(shaderkiln-cli PRIVATE _POSIX_C_SOURCE=200809L)

# On Windows: UTF-8 arguments, and as much stack as the compilers get on other threads.
if(MSVC)
  target_sources(shaderkiln-cli PRIVATE windows.manifest)
  target_link_options(shaderkiln-cli PRIVATE /STACK:16777216)
elseif(WIN32)
  enable_language(RC)
  target_sources(shaderkiln-cli PRIVATE windows.rc)
  target_link_options(shaderkiln-cli PRIVATE LINKER:--stack,16777216)
endif()

# The compilers spend a fifth of their time in malloc. Sanitizers bring an allocator of their own.
find_library(MIMALLOC mimalloc)
if(MIMALLOC AND NOT KILN_SANITIZE)
  target_link_libraries(shaderkiln-cli PRIVATE ${MIMALLOC})
endif()
target_link_libraries(shaderkiln-cli PRIVATE shaderkiln_build)

# With the compilers linked in, loading the C++ library would be a third of the time to start.
if(KILN_STATIC_COMPILERS AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT KILN_SANITIZE)
  target_link_options(shaderkiln-cli PRIVATE -static-libstdc++ -static-libgcc)
endif()

# The program prints its own man page and completion, so they cannot drift from its options.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  add_custom_command(TARGET shaderkiln-cli POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/man/man1
      ${share}/bash-completion/completions ${share}/zsh/site-functions
      ${share}/fish/vendor_completions.d
    COMMAND shaderkiln-cli manual > ${share}/man/man1/shaderkiln.1
    COMMAND shaderkiln-cli completion bash > ${share}/bash-completion/completions/shaderkiln
    COMMAND shaderkiln-cli completion zsh > ${share}/zsh/site-functions/_shaderkiln
    COMMAND shaderkiln-cli completion fish > ${share}/fish/vendor_completions.d/shaderkiln.fish
    VERBATIM)
endif()
