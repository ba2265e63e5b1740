/* Writing a manifest, for `init` and `import`. */
#ifndef KILN_BUILD_DRAFT_H
#define KILN_BUILD_DRAFT_H

#include "build/variants/manifest.h"

#include <shaderkiln/tools.h>

/* Where the draft's text from `offset` on came from. */
typedef struct kiln_draft_origin {
    size_t offset;
    const char *file;
    uint32_t line;
} kiln_draft_origin;

typedef struct kiln_draft {
    const kiln_draft_desc *desc;
    const char *folder; /* of the manifest, absolute */
    kiln_buffer text;
    kiln_buffer warnings; /* as comments, which end the draft */
    KILN_LIST(kiln_define) defines;
    kiln_strings includes;
    KILN_LIST(kiln_draft_origin) origins;
    kiln_map said, shader_names;
    kiln_numbers last_suffixes; /* by shader name: the last number that was tried after it */
    kiln_arena arena;
    kiln_error error;
} kiln_draft;

/* Call kiln_draft_end whether or not this succeeds. */
bool kiln_draft_begin(kiln_draft *draft, const kiln_draft_desc *desc);

/* Unless there has been an error, checks that the text is a manifest, and saves it. */
bool kiln_draft_end(kiln_draft *draft, kiln_bytes *text, kiln_error *error);

/* Names the line to blame if the text that follows is no manifest. */
void kiln_draft_source(kiln_draft *draft, const char *file, uint32_t line);

/* False after an error, as which it counts a text that is too long for a manifest. */
bool kiln_draft_goes_on(kiln_draft *draft);

/* Reports each distinct message once. Returns false. */
bool kiln_draft_say(kiln_draft *draft, kiln_severity severity, const char *file, uint32_t line,
                    const char *format, ...) KILN_PRINTF(5, 6);

bool kiln_draft_defines(const kiln_draft *draft, const char *name);

/* Takes a name for a shader. False if it is taken already. */
bool kiln_draft_claim(kiln_draft *draft, const char *name);
/* Takes `name`, or else the first free one of name_2, name_3 and so on. */
const char *kiln_draft_unique(kiln_draft *draft, const char *name);

/* A path as the manifest must spell it. */
const char *kiln_draft_path(kiln_draft *draft, const char *path);

/* Text as a YAML scalar that reads back the same, and as the inside of a comment. */
const char *kiln_draft_scalar(kiln_draft *draft, const char *text);
const char *kiln_draft_remark(kiln_draft *draft, const char *text);

/* Appends "[a, b]". */
void kiln_draft_list(kiln_draft *draft, const char *const *items, size_t count);
/* Appends a stage's line. `entry` may be NULL. */
void kiln_draft_stage(kiln_draft *draft, kiln_stage stage, const char *path, const char *entry);
/* Appends `include`, `defines`, and the line that starts `shaders`. */
void kiln_draft_settings(kiln_draft *draft);

#endif
