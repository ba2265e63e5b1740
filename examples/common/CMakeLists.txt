# The Vulkan host that tests, benchmarks and examples share: #include "common/host.h".
find_package(Vulkan REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
add_library(example-host STATIC device.c resources.c system.c)
target_include_directories(example-host PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(example-host PUBLIC Vulkan::Vulkan PRIVATE PkgConfig::STB)
