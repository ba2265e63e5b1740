find_package(Threads REQUIRED)
add_library(test-rig STATIC rig.c)
target_link_libraries(test-rig PUBLIC test-support Threads::Threads)

foreach(name gate catalogs timed storage model faults)
  kiln_add_test(warmup-${name} SOURCES ${name}.c LIBRARIES test-rig)
endforeach()
kiln_add_test(warmup-workers SOURCES workers.c LIBRARIES test-rig LABELS threads)
