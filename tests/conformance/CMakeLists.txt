set(pack ${CMAKE_CURRENT_BINARY_DIR}/tiles)
kiln_build_pack(conformance-pack shaders/glsl.yaml ${pack}.pack)
add_library(conformance-shelf STATIC shelf.c)
target_link_libraries(conformance-shelf PUBLIC test-support example-kiln)
add_library(conformance-rig STATIC rig.c)
target_link_libraries(conformance-rig PUBLIC conformance-shelf example-portable)
target_compile_definitions(conformance-rig PRIVATE RIG_PACK="${pack}")
add_dependencies(conformance-rig conformance-pack)

add_executable(test-conformance drawing.c main.c warming.c)
target_link_libraries(test-conformance PRIVATE conformance-rig)
foreach(backend IN LISTS KILN_BACKENDS)
  add_test(NAME conformance-${backend} COMMAND test-conformance ${backend})
endforeach()
add_test(NAME conformance-gles-no-base-instance COMMAND test-conformance gles no-base-instance)

# Mesa can pose as the least that OpenGL ES 3 allows.
add_test(NAME conformance-gles-3.0 COMMAND test-conformance gles 3.0)
set_tests_properties(conformance-gles-3.0 PROPERTIES ENVIRONMENT
  "MESA_GLES_VERSION_OVERRIDE=3.0;MESA_EXTENSION_OVERRIDE=-GL_ARB_draw_elements_base_vertex -GL_ARB_base_instance")

if(KILN_HAS_WGPU)
  kiln_build_pack(conformance-wgsl-pack shaders/wgsl.yaml ${pack}-wgsl.pack)
  add_dependencies(conformance-rig conformance-wgsl-pack)
  add_library(conformance-late OBJECT late.c)
  target_link_libraries(conformance-late PUBLIC conformance-rig)
  foreach(name DeviceCreateRenderPipelineAsync DeviceCreateComputePipelineAsync
               DevicePopErrorScope InstanceProcessEvents)
    target_link_options(conformance-late INTERFACE LINKER:--wrap=wgpu${name})
  endforeach()
  target_link_libraries(test-conformance PRIVATE conformance-late)
  add_test(NAME conformance-webgpu-asynchronous COMMAND test-conformance webgpu asynchronous)
endif()

# The demo draws the same scene on every back end, with no mixed frame, miss or validation message.
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
add_executable(compare-pictures pictures.c)
set_target_properties(compare-pictures test-conformance PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(compare-pictures PRIVATE PkgConfig::STB)
foreach(backend IN LISTS KILN_BACKENDS)
  add_test(NAME demo-scene-${backend}
    COMMAND demo --backend ${backend} --validate --variants 2 --bare --png ${backend}.png)
  set_tests_properties(demo-scene-${backend} PROPERTIES FIXTURES_SETUP scenes)
endforeach()
list(TRANSFORM KILN_BACKENDS APPEND .png OUTPUT_VARIABLE pictures)
add_test(NAME demo-scenes-agree COMMAND compare-pictures ${pictures})
set_tests_properties(demo-scenes-agree PROPERTIES FIXTURES_REQUIRED scenes)
