# A user's project. ../test_install.py copies it out of the checkout, and sets LANGUAGE and either
# REPOSITORY or KIND.
cmake_minimum_required(VERSION 3.22)
project(consumer ${LANGUAGE})

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(shaderkiln GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(shaderkiln)
else()
  find_package(shaderkiln 0.1 REQUIRED COMPONENTS vulkan gles build cli ${KIND})
endif()

shaderkiln_add_pack(shaders MANIFEST shaders/shaders.yaml HEADER shaders.h)
set_source_files_properties(game.c editor.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(game game.c)
target_link_libraries(game PRIVATE shaders shaderkiln::shaderkiln shaderkiln::vulkan shaderkiln::gles)
add_executable(editor editor.c)
target_link_libraries(editor PRIVATE shaderkiln::build)
