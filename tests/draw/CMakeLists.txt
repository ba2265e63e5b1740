add_library(draw-model STATIC model.c)
target_link_libraries(draw-model PUBLIC test-support)

kiln_add_test(draw-sort SOURCES sort.c)
kiln_add_test(draw-state SOURCES state.c LIBRARIES draw-model)
kiln_add_test(draw-random SOURCES random.c world.c world_check.c LIBRARIES draw-model m)
