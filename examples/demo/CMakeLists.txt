find_package(glfw3 REQUIRED)
find_path(CGLM_INCLUDE_DIR cglm/struct.h REQUIRED)
find_file(KILN_DEMO_FONT DejaVuSans.ttf REQUIRED
  PATHS /usr/share/fonts /usr/share/fonts/truetype PATH_SUFFIXES dejavu TTF dejavu-sans-fonts)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

set(pack ${PROJECT_BINARY_DIR}/demo)
kiln_build_pack(demo-pack shaders/shaders.yaml ${pack}.pack)
if(KILN_HAS_WGPU)
  kiln_build_pack(demo-wgsl-pack shaders/wgsl/shaders.yaml ${pack}-wgsl.pack)
  add_dependencies(demo-pack demo-wgsl-pack)
endif()
add_executable(demo
  figures.c font.c live.c loop.c main.c materials.c meshes.c options.c overlay.c play.c renderer.c
  window.c world.c)
target_include_directories(demo SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
target_link_libraries(demo PRIVATE example-portable shaderkiln::build glfw PkgConfig::STB m)
target_compile_definitions(demo PRIVATE
  DEMO_PACK="${pack}" DEMO_FONT="${KILN_DEMO_FONT}" DEMO_PNG="${PROJECT_BINARY_DIR}/demo.png")
add_dependencies(demo demo-pack)

# It fails on a mixed frame, a miss, a dropped draw or a validation message.
add_test(NAME demo COMMAND demo --backend vulkan --json --png demo.png --validate --variants 3)
add_test(NAME demo-window COMMAND xvfb-run -a $<TARGET_FILE:demo> --window --once --validate --variants 1)
