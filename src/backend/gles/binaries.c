/* Program binaries between runs: one entry of storage for each program. */
#include "backend/gles/backend.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/memory.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FORMAT_BYTES = 4
};

typedef struct entry_name {
    char text[64];
} entry_name;

/* By renderer, so that a machine with two keeps both; a new driver overwrites the old one's. */
static entry_name name_entry(const kiln_gles *gles, kiln_digest key) {
    entry_name name;
    snprintf(name.text, sizeof name.text, "gles-%08" PRIx32 "-%016" PRIx64 "%016" PRIx64 ".bin",
             (uint32_t)gles->renderer, key.high, key.low);
    return name;
}

bool kiln_gles_load_binary(const kiln_gles *gles, kiln_gles_program_object *program,
                           kiln_error *error) {
    if (!(gles->gl.features & KILN_GLES_BINARIES))
        return true;
    const entry_name name = name_entry(gles, program->node.key);
    return kiln_stored_load(&program->binary, &gles->desc.allocator, &gles->backend.storage,
                            name.text, gles->backend.identity) != KILN_STORED_NO_MEMORY ||
           KILN_FAIL(error, KILN_ERROR_MEMORY, "out of memory for a program binary");
}

bool kiln_gles_offer_binary(kiln_gles *gles, kiln_gles_program_object *program) {
    const kiln_stored *binary = &program->binary;
    if (binary->size <= FORMAT_BYTES || binary->size > INT32_MAX)
        return false;
    /* A format that the driver does not list would raise an error for the host to find. */
    const GLenum format = kiln_load32(binary->data);
    bool listed = false;
    for (int i = 0; i < KILN_GLES_MAX_FORMATS; i++)
        listed |= format && (GLenum)gles->binary_formats[i] == format;
    GLint linked = GL_FALSE;
    if (listed) {
        gles->gl.ProgramBinary(program->name, format, binary->data + FORMAT_BYTES,
                               (GLsizei)(binary->size - FORMAT_BYTES));
        gles->gl.GetProgramiv(program->name, GL_LINK_STATUS, &linked);
    }
    ++*(linked ? &gles->stats.binary_hits : &gles->stats.binaries_refused);
    return linked;
}

static void release_binary(kiln_gles *gles, kiln_gles_binary *binary) {
    kiln_stored_release(&binary->stored);
    kiln_release(&gles->desc.allocator, binary, 1, sizeof *binary);
}

static void queue_binary(kiln_gles *gles, kiln_gles_binary *binary) {
    kiln_lock(&gles->mutex);
    kiln_list_append(&gles->unsaved, &binary->link);
    kiln_unlock(&gles->mutex);
}

/* A failure here only costs the next run a compile. */
void kiln_gles_keep_binary(kiln_gles *gles, kiln_gles_program_object *program) {
    const kiln_allocator *allocator = &gles->desc.allocator;
    GLint size = 0, written = 0;
    GLenum format = 0;
    if (program->unsaved)
        gles->gl.GetProgramiv(program->name, GL_PROGRAM_BINARY_LENGTH, &size);
    program->unsaved = false;
    kiln_gles_binary *binary =
        size > 0 ? kiln_allocate_zeroed(allocator, 1, sizeof *binary, NULL) : NULL;
    if (!binary)
        return;
    if (kiln_stored_create(&binary->stored, allocator, FORMAT_BYTES + (size_t)size, NULL))
        gles->gl.GetProgramBinary(program->name, size, &written, &format,
                                  binary->stored.data + FORMAT_BYTES);
    if (written <= 0) {
        release_binary(gles, binary);
        return;
    }
    kiln_store32(binary->stored.data, format);
    binary->stored.size = FORMAT_BYTES + (size_t)written;
    binary->key = program->node.key;
    kiln_list_init(&binary->link);
    queue_binary(gles, binary);
}

static kiln_gles_binary *take_binary(kiln_gles *gles) {
    kiln_lock(&gles->mutex);
    kiln_gles_binary *binary = KILN_FIRST(&gles->unsaved, kiln_gles_binary, link);
    if (binary)
        kiln_list_remove(&binary->link);
    kiln_unlock(&gles->mutex);
    return binary;
}

bool kiln_gles_save_binaries(void *user, kiln_error *error) {
    kiln_gles *gles = user;
    for (kiln_gles_binary *binary; (binary = take_binary(gles));) {
        const entry_name name = name_entry(gles, binary->key);
        if (!kiln_stored_save(&binary->stored, &gles->backend.storage, name.text,
                              gles->backend.identity, error)) {
            queue_binary(gles, binary);
            return false;
        }
        release_binary(gles, binary);
    }
    return true;
}

void kiln_gles_drop_binaries(kiln_gles *gles) {
    for (kiln_gles_binary *binary; (binary = take_binary(gles));)
        release_binary(gles, binary);
}
