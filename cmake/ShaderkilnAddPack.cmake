# shaderkiln_add_pack(NAME MANIFEST file [OUTPUT file] [HEADER file [EMBED]] [USED log...]
#                     [CACHE folder] [OPTIONS argument...])
#
# Keeps a pack up to date. NAME becomes an interface library: what links it is built after the pack,
# and finds the header. docs/integration.md describes the arguments.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

function(shaderkiln_add_pack name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "MANIFEST;OUTPUT;HEADER;CACHE" "USED;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shaderkiln_add_pack(${name}): unexpected '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT DEFINED arg_MANIFEST)
    message(FATAL_ERROR "shaderkiln_add_pack(${name}) needs a MANIFEST")
  elseif(arg_EMBED AND NOT DEFINED arg_HEADER)
    message(FATAL_ERROR "shaderkiln_add_pack(${name}): EMBED needs a HEADER")
  endif()

  if(TARGET shaderkiln::cli AND NOT SHADERKILN_EXECUTABLE AND NOT CMAKE_CROSSCOMPILING)
    set(tool shaderkiln::cli)
  else()
    find_program(SHADERKILN_EXECUTABLE shaderkiln REQUIRED DOC "The shaderkiln that builds packs")
    set(tool ${SHADERKILN_EXECUTABLE})
  endif()

  set(pack ${name}.pack)
  if(DEFINED arg_OUTPUT)
    set(pack ${arg_OUTPUT})
  endif()
  cmake_path(ABSOLUTE_PATH pack BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
  cmake_path(ABSOLUTE_PATH arg_MANIFEST OUTPUT_VARIABLE inputs)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.pack.d)
  set(command ${tool} build ${inputs} -o ${pack} --depfile ${depfile} ${arg_OPTIONS})
  foreach(log IN LISTS arg_USED)
    cmake_path(ABSOLUTE_PATH log)
    list(APPEND inputs ${log})
    list(APPEND command --used ${log})
  endforeach()
  if(DEFINED arg_CACHE)
    list(APPEND command --cache ${arg_CACHE})
  endif()

  add_library(${name} INTERFACE)
  set_property(TARGET ${name} PROPERTY SHADERKILN_PACK ${pack})
  set(owner ${name})
  set(byproducts "")
  if(DEFINED arg_HEADER)
    cmake_path(ABSOLUTE_PATH arg_HEADER BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE
      OUTPUT_VARIABLE header)
    cmake_path(GET header PARENT_PATH folder)
    target_include_directories(${name} INTERFACE ${folder})
    list(APPEND command --header ${header})
    if(arg_EMBED)
      list(APPEND command --embed)
    endif()
    if(CMAKE_GENERATOR MATCHES "Makefiles")
      # Make would touch a second output, and so recompile all that includes it, and would not bring
      # back a deleted byproduct. So the header has a rule of its own, which runs after the pack's
      # and only if the header is missing.
      set(owner ${name}-pack)
      add_library(${owner} INTERFACE)
      add_dependencies(${name} ${owner})
      add_custom_command(OUTPUT ${header} COMMAND ${command} --quiet COMMENT "" VERBATIM)
      target_sources(${name} PRIVATE ${header})
    else()
      set(byproducts ${header})
    endif()
  endif()

  add_custom_command(OUTPUT ${pack} BYPRODUCTS ${byproducts} COMMAND ${command}
    DEPENDS ${tool} ${inputs} DEPFILE ${depfile} COMMENT "Building shader pack ${name}" VERBATIM)
  target_sources(${owner} PRIVATE ${pack})
endfunction()
