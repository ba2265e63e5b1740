/* What is asked of a compiler, and what comes back. */
#ifndef KILN_BUILD_ARTIFACT_H
#define KILN_BUILD_ARTIFACT_H

#include "build/base/buffer.h"
#include "build/inputs.h"
#include "pack/reflection.h"

#include <shaderkiln/build.h>

/* Everything that a result depends on, the compiler aside. */
typedef struct kiln_task {
    kiln_target target;
    kiln_stage stage;
    const char *entry; /* "" for the language's default */
    bool optimize, auto_bind;
    uint32_t vulkan_minor, gles_minor;
    const char *text; /* ends with a zero byte */
    size_t size;

    /* For an external compiler. */
    const struct kiln_external *compiler;
    const char *extension; /* of the stage's file, with its dot */
    bool by_arguments;     /* the text is a list of them, and the compiler reads the files itself */
    struct kiln_sources *sources;
} kiln_task;

/* Mesh shading and ray tracing. */
static inline bool kiln_stage_needs_vulkan_1_2(kiln_stage stage) {
    return stage >= KILN_STAGE_RAY_GENERATION || stage == KILN_STAGE_TASK ||
           stage == KILN_STAGE_MESH;
}

typedef struct kiln_message {
    kiln_severity severity;
    uint32_t line; /* of the text; 0 if unknown */
    const char *text;
    const char *file; /* if not NULL, the line is of this file, from the manifest's folder */
} kiln_message;

enum {
    KILN_AUTOMATIC = 1, /* its slot is chosen when the shader's variants are linked */
    KILN_PRESENT = 2,   /* it outlived the optimiser */
    KILN_USED = 4       /* code refers to it */
};

typedef struct kiln_declared {
    kiln_variable variable;
    const char *signature; /* what the other stages must agree on; of an input or output, for each
 location its type and a ';' */
    uint32_t flags;
    uint32_t slot_word;   /* where the module holds an automatic slot */
    uint32_t id, type_id; /* in the SPIR-V, the type without arrays; not stored */
    size_t position;      /* of the declaration in the text; not stored */
} kiln_declared;

/* What each word of a SPIR-V module is. */
typedef enum kiln_role {
    KILN_ROLE_LITERAL,
    KILN_ROLE_ID,
    KILN_ROLE_RESULT
} kiln_role;

/* Start it zeroed. */
typedef struct kiln_artifact {
    bool failed;
    bool unsure;  /* of what it depends on, so it must not be cached */
    bool gave_up; /* the compiler stopped short, so there may be more errors */
    KILN_LIST(kiln_message) messages;
    KILN_LIST(kiln_input) dependencies; /* of a task by arguments, from the manifest's folder */
    const char *entry;
    uint32_t workgroup_size[3];
    KILN_LIST(kiln_declared) variables;
    kiln_buffer code;
    kiln_buffer roles;     /* a kiln_role for each word; empty for text */
    uint64_t microseconds; /* that the compiler took; for the cache, and never for a pack */
    kiln_arena arena;
    kiln_reflection_storage storage;
} kiln_artifact;

void kiln_artifact_say(kiln_artifact *artifact, kiln_severity severity, uint32_t line,
                       const char *format, ...) KILN_PRINTF(4, 5);

/* Structs within structs multiply, so reflection stops at this many members, and then fails. */
#define KILN_MAX_MEMBERS 65536

/* Gives a variable a copy of its members. */
void kiln_artifact_set_members(kiln_artifact *artifact, kiln_variable *variable,
                               const kiln_member *members, size_t count);

void kiln_artifact_write(const kiln_artifact *artifact, kiln_buffer *out);
/* Reads what was written above. Strings point into `stored`. */
void kiln_artifact_read(const kiln_buffer *stored, kiln_artifact *artifact);

static inline bool kiln_artifact_failed(const kiln_buffer *stored) {
    return stored->items[0] != 0;
}

static inline bool kiln_artifact_keepable(const kiln_buffer *stored) {
    return !stored->items[0] && !stored->items[1];
}

/* Appends reflection as a pack stores it, of the variables that have all of `flags`. */
void kiln_artifact_write_reflection(const kiln_artifact *artifact, uint32_t flags,
                                    kiln_buffer *out);

void kiln_artifact_free(kiln_artifact *artifact);

#endif
