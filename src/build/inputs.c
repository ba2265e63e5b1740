#include "build/inputs.h"

#include "build/base/files.h"
#include "build/base/parallel.h"
#include "build/used.h"

#include <stdatomic.h>

void kiln_inputs_add(kiln_inputs *inputs, const char *path, kiln_digest content) {
    KILN_PUSH(inputs->list, (kiln_input){kiln_arena_string(&inputs->arena, path), content});
}

void kiln_inputs_free(kiln_inputs *inputs) {
    free(inputs->list.items);
    kiln_arena_free(&inputs->arena);
    *inputs = (kiln_inputs){0};
}

bool kiln_input_unchanged(const kiln_input *input, kiln_buffer *contents) {
    const int result = kiln_file_read(input->path, KILN_MAX_LOG_SIZE, contents);
    return kiln_digest_equal(input->content,
                             result ? (kiln_digest){0} : kiln_buffer_digest(contents));
}

typedef struct checker {
    const kiln_input *inputs;
    kiln_buffer *contents; /* for each thread */
    atomic_bool changed;
} checker;

static void check_input(void *user, size_t index, uint32_t worker) {
    checker *self = user;
    if (!self->changed && !kiln_input_unchanged(&self->inputs[index], &self->contents[worker]))
        self->changed = true;
}

bool kiln_inputs_unchanged(const kiln_inputs *inputs, uint32_t threads) {
    checker self = {.inputs = inputs->list.items,
                    .contents = kiln_new(threads, sizeof *self.contents)};
    kiln_parallel(threads, inputs->list.count, 128, check_input, &self);
    for (uint32_t i = 0; i < threads; i++)
        free(self.contents[i].items);
    free(self.contents);
    return !self.changed;
}
