/* The priming draw.
 *
 * It is a real draw into a framebuffer of one pixel, since some drivers skip a draw that can touch
 * none. Whatever the shader could write to is swapped for a stand-in. */
#include "backend/gles/host_state.h"
#include "backend/gles/player.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

enum {
    /* Each vertex buffer gets its own stretch of the zeros, or Mesa would take them for one. */
    SLOT_BYTES = 4 * 2048
};

/* ---- Stand-ins ---- */

/* Two buffers that any block fits in: one that stays zero, and one that shaders may write. */
static bool reserve_stand_ins(kiln_gles *gles, const kiln_gles_program_object *program,
                              kiln_error *error) {
    size_t size = (size_t)KILN_GLES_MAX_ATTRIBUTES * SLOT_BYTES;
    for (size_t i = 0; i < program->variable_count; i++)
        if (size < program->variables[i].member.size)
            size = program->variables[i].member.size;
    if ((GLsizeiptr)size <= gles->stand_in_size)
        return true;
    void *zeros = kiln_allocate_zeroed(&gles->desc.allocator, size, 1, error);
    if (!zeros)
        return false;
    gles->stand_in_size = (GLsizeiptr)size;
    for (int i = 0; i < 2; i++) {
        GLuint *buffer = i ? &gles->scratch : &gles->zeros;
        if (!*buffer)
            gles->gl.GenBuffers(1, buffer);
        gles->gl.BindBuffer(GL_ARRAY_BUFFER, *buffer);
        gles->gl.BufferData(GL_ARRAY_BUFFER, gles->stand_in_size, zeros, GL_STATIC_DRAW);
    }
    kiln_release(&gles->desc.allocator, zeros, size, 1);
    return true;
}

/* The host's typical resource for `wanted`, or else a stand-in. No texture at all reads as black.
 */
static kiln_gles_binding choose(const kiln_gles *gles, const kiln_gles_state *state, uint32_t set,
                                kiln_gles_binding wanted) {
    const bool written = wanted.target == GL_SHADER_STORAGE_BUFFER;
    const kiln_gles_group *group = set < KILN_MAX_GROUPS ? state->prime_groups[set] : NULL;
    for (uint32_t i = 0; group && !written && i < group->count; i++) {
        const kiln_gles_binding *typical = &group->bindings[i];
        if (typical->binding == wanted.binding && typical->element == wanted.element &&
            typical->target == wanted.target)
            return *typical;
    }
    if (kiln_gles_is_buffer(wanted.target))
        wanted.object = written ? gles->scratch : gles->zeros;
    return wanted;
}

static uint32_t bound_elements(const kiln_gles_variable *variable) {
    return variable->kind == KILN_VARIABLE_PUSH_CONSTANTS ? 0 : variable->count;
}

/* Binds every resource of the pipeline's, and notes in `saved` what was there. */
static void swap_bindings(kiln_gles_player *player, kiln_gles_saved_binding *saved) {
    const kiln_gles_program_object *program = player->pipeline->program;
    for (size_t i = 0; i < program->variable_count; i++) {
        const kiln_gles_variable *variable = &program->variables[i];
        for (uint32_t element = 0; element < bound_elements(variable); element++) {
            const kiln_gles_binding wanted = kiln_gles_element(variable, element);
            const GLuint point = kiln_gles_find_point(player->gles, variable->set, &wanted);
            *saved++ = kiln_gles_save_binding(player->gl, wanted.target, point);
            const kiln_gles_binding chosen =
                choose(player->gles, player->pipeline->state, variable->set, wanted);
            if (wanted.target)
                kiln_gles_play_binding(player, variable->set, &chosen, 0);
            else
                player->gl->BindImageTexture(point, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
        }
    }
}

/* ---- The draw ---- */

static bool draw(kiln_gles *gles, const kiln_gles_pipeline *pipeline, kiln_error *error) {
    const kiln_gles_program_object *program = pipeline->program;
    size_t count = 0;
    for (size_t i = 0; i < program->variable_count; i++)
        count += bound_elements(&program->variables[i]);
    if (!kiln_gles_bind_target(gles, &pipeline->state->formats, error) ||
        !reserve_stand_ins(gles, program, error))
        return false;
    kiln_gles_saved_binding *saved =
        kiln_allocate_zeroed(&gles->desc.allocator, count, sizeof *saved, error);
    if (!saved)
        return false;
    kiln_gles_player player;
    kiln_gles_play_begin(&player, gles);
    kiln_gles_play_pipeline(&player, pipeline, 0);
    memcpy(player.pushed, program->pushed, sizeof player.pushed);
    swap_bindings(&player, saved);
    for (uint32_t slot = 0; slot < KILN_GLES_MAX_ATTRIBUTES; slot++)
        kiln_gles_play_vertex_buffer(&player, slot,
                                     &(kiln_buffer_range){gles->zeros, slot * SLOT_BYTES, 0});
    gles->gl.Viewport(0, 0, 1, 1);
    kiln_gles_play_draw(&player, &(kiln_command){.plain = {3, 1, 0, 0}}, false);
    kiln_gles_play_end(&player);
    for (size_t i = count; i--;)
        kiln_gles_restore_binding(&gles->gl, &saved[i]);
    kiln_release(&gles->desc.allocator, saved, count, sizeof *saved);
    return !player.problem ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the priming draw went wrong: %s", player.problem);
}

bool kiln_gles_link_and_prime(kiln_gles *gles, kiln_gles_pipeline *pipeline, kiln_error *error) {
    const kiln_gles_calls *gl = &gles->gl;
    const bool draws = !pipeline->program->compute && !pipeline->state->skip_priming;
    kiln_gles_saved_context saved;
    kiln_gles_save_context(gl, &saved);
    const bool done = kiln_gles_finish_link(gles, pipeline->program, error) &&
                      (!draws || draw(gles, pipeline, error));
    kiln_gles_restore_context(gl, &saved);
    if (!done)
        return false;
    /* After the draw, since some drivers put what they compiled for it into the binary. */
    kiln_gles_keep_binary(gles, pipeline->program);
    if (draws) {
        pipeline->fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl->Flush();
        gles->stats.primed++;
    }
    return true;
}
