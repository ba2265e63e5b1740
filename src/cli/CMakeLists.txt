if(NOT KILN_TOOLS)
  return()
endif()

add_executable(shaderkiln-cli arguments.c build_commands.c inspect.c main.c manifest_commands.c
  pack_commands.c print.c)
add_executable(shaderkiln::cli ALIAS shaderkiln-cli)
set_target_properties(shaderkiln-cli PROPERTIES OUTPUT_NAME shaderkiln)
target_compile_definitions(shaderkiln-cli PRIVATE _POSIX_C_SOURCE=200809L)

# The compilers spend a fifth of their time in malloc. Sanitizers bring an allocator of their own.
find_library(MIMALLOC mimalloc)
if(MIMALLOC AND NOT KILN_SANITIZE)
  target_link_libraries(shaderkiln-cli PRIVATE ${MIMALLOC})
endif()
target_link_libraries(shaderkiln-cli PRIVATE shaderkiln::build)

# With the compilers linked in, loading the C++ library would be a third of the time to start.
if(KILN_STATIC_COMPILERS AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT KILN_SANITIZE)
  target_link_options(shaderkiln-cli PRIVATE -static-libstdc++ -static-libgcc)
endif()
