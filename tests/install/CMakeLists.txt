# `make test-install` builds these as a user would. This puts them before the warnings and linters.
add_library(install-consumer OBJECT consumer/editor.c consumer/game.c)
target_link_libraries(install-consumer PRIVATE shaderkiln_vulkan)
