# The Vulkan host that tests, benchmarks and examples share: #include "common/host.h".
find_package(Vulkan REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
add_library(example-host STATIC device.c resources.c system.c)
target_include_directories(example-host PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(example-host PUBLIC Vulkan::Vulkan PRIVATE PkgConfig::STB)

# The same with a pack and the Vulkan back end: #include "common/kiln.h".
add_library(example-kiln STATIC kiln.c)
target_link_libraries(example-kiln PUBLIC example-host shaderkiln_vulkan)
