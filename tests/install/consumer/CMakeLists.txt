# A user's project. ../test_install.py copies it out of the checkout, sets LANGUAGE, and writes the
# two included files from the blocks of docs/install.md.
cmake_minimum_required(VERSION 3.22)
project(consumer ${LANGUAGE})
include(get.cmake)

set_source_files_properties(game.c editor.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(game game.c)
add_executable(editor editor.c)
include(use.cmake)
