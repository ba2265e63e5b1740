# web/build compiles the glue to WebAssembly. This puts it before the native warnings and linters.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/glue/*.c)
add_library(web-glue OBJECT ${sources})
target_include_directories(web-glue PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(web-glue PRIVATE shaderkiln)
