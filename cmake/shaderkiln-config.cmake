# find_package(shaderkiln [COMPONENTS runtime vulkan webgpu gles build cli] [static|shared])
#
# Defines the targets of all that is installed, and shaderkiln_add_pack(). Without "static" or
# "shared", BUILD_SHARED_LIBS chooses.
cmake_policy(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/ShaderkilnAddPack.cmake")

macro(_shaderkiln_refuse message)
  set(shaderkiln_FOUND FALSE)
  set(shaderkiln_NOT_FOUND_MESSAGE "${message}")
  return()
endmacro()

if(static IN_LIST shaderkiln_FIND_COMPONENTS AND shared IN_LIST shaderkiln_FIND_COMPONENTS)
  _shaderkiln_refuse("Ask for the component 'static' or 'shared', not both.")
elseif(shared IN_LIST shaderkiln_FIND_COMPONENTS OR
       (BUILD_SHARED_LIBS AND NOT static IN_LIST shaderkiln_FIND_COMPONENTS))
  set(_shaderkiln_kind shared)
else()
  set(_shaderkiln_kind static)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cli.cmake" OPTIONAL RESULT_VARIABLE shaderkiln_cli_FOUND)
if(NOT shaderkiln_FIND_COMPONENTS STREQUAL cli) # The tool alone needs no compiler and no zstd.
  if(_shaderkiln_kind STREQUAL static)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    include("${CMAKE_CURRENT_LIST_DIR}/ShaderkilnZstd.cmake")
    if(NOT TARGET shaderkiln::zstd)
      _shaderkiln_refuse("The static libraries need zstd: set ZSTD_INCLUDE_DIR and ZSTD_LIBRARY.")
    endif()
  endif()
  foreach(_shaderkiln_part runtime vulkan webgpu gles build)
    include("${CMAKE_CURRENT_LIST_DIR}/${_shaderkiln_part}-${_shaderkiln_kind}.cmake" OPTIONAL
      RESULT_VARIABLE shaderkiln_${_shaderkiln_part}_FOUND)
  endforeach()
  set(shaderkiln_${_shaderkiln_kind}_FOUND ${shaderkiln_runtime_FOUND})
endif()

foreach(_shaderkiln_part IN LISTS shaderkiln_FIND_COMPONENTS)
  if(shaderkiln_${_shaderkiln_part}_FOUND)
    set(shaderkiln_${_shaderkiln_part}_FOUND TRUE)
  elseif(shaderkiln_FIND_REQUIRED_${_shaderkiln_part})
    _shaderkiln_refuse(
      "This shaderkiln has no ${_shaderkiln_kind} component '${_shaderkiln_part}'.")
  endif()
endforeach()
