/* Makes the GL calls for a run of binds and draws. Priming and the encoder both draw through it,
 * so the driver sees the same state from each.
 *
 * In GL, attribute pointers depend on the program and on the draw, and uniforms on the program. So
 * binds are only noted, and each draw sets what differs. */
#ifndef KILN_GLES_PLAYER_H
#define KILN_GLES_PLAYER_H

#include "backend/gles/backend.h"

/* What a location of the vertex array points at. */
typedef struct kiln_gles_pointer {
    kiln_gles_input input;
    GLuint buffer;
    int64_t offset;
} kiln_gles_pointer;

typedef struct kiln_gles_player {
    kiln_gles *gles;
    const kiln_gles_calls *gl;
    const char *problem; /* with the first draw that was left out */

    /* What the next draw should see. */
    const kiln_gles_pipeline *pipeline;
    kiln_gles_fixed fixed;
    GLenum topology, index_type;
    kiln_buffer_range vertex_buffers[KILN_GLES_MAX_ATTRIBUTES];
    kiln_dynamic dynamic[KILN_DYNAMIC_KIND_COUNT];
    uint32_t dynamic_set; /* bit 1 << kind */
    uint8_t pushed[KILN_MAX_PUSH_CONSTANT_BYTES];
    bool new_fixed, new_pointers, new_push;

    /* What the context has. */
    kiln_gles_fixed applied;
    GLuint vertex_array, program, array_buffer, active_unit;
    uint32_t enabled; /* bit 1 << location */
    kiln_gles_pointer pointers[KILN_GLES_MAX_ATTRIBUTES];
    int64_t shifts[2]; /* elements that the pointers skip: of vertices, and of instances */
    GLuint textures[KILN_GLES_MAX_POINTS], samplers[KILN_GLES_MAX_POINTS];
} kiln_gles_player;

/* Begins with a vertex array of its own, which holds on to no buffer after the end. */
void kiln_gles_play_begin(kiln_gles_player *player, kiln_gles *gles);
void kiln_gles_play_end(kiln_gles_player *player);

void kiln_gles_play_pipeline(kiln_gles_player *player, const kiln_gles_pipeline *pipeline,
                             uint32_t dynamic);
void kiln_gles_play_binding(kiln_gles_player *player, uint32_t set,
                            const kiln_gles_binding *binding, uint32_t dynamic_offset);
void kiln_gles_play_vertex_buffer(kiln_gles_player *player, uint32_t slot,
                                  const kiln_buffer_range *range);
void kiln_gles_play_dynamic(kiln_gles_player *player, const kiln_dynamic *dynamic);

/* An indexed command's first index counts from the start of the buffer. */
void kiln_gles_play_draw(kiln_gles_player *player, const kiln_command *command, bool indexed);

bool kiln_gles_can_multi_draw(const kiln_gles_player *player);
/* Of `count` commands from number `first` in the indirect buffer that is bound. */
void kiln_gles_play_multi_draw(kiln_gles_player *player, size_t first, uint32_t count,
                               bool indexed);

/* Notes a problem unless there is one already, and returns false. */
bool kiln_gles_play_refuse(kiln_gles_player *player, const char *problem);

#endif
