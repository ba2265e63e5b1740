find_package(Threads REQUIRED)
target_link_libraries(shaderkiln PRIVATE Threads::Threads)
target_sources(shaderkiln PRIVATE
  catalog.c costs.c events.c files.c generation.c map.c pool.c queue.c reload.c schedule.c stored.c
  thread.c units.c usage.c usage_catalog.c usage_file.c warmup.c)
