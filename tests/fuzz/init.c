/* The scanner that drafts a manifest from shaders. */
#include "support/text.h"

static bool init(const uint8_t *data, size_t size, bool windows, kiln_bytes *draft,
                 kiln_error *error) {
    const char *path = fuzz_write_shader(fuzz_mentions(data, size, "fn ") ? "s.wgsl" : "s.frag",
                                         data, size, windows);
    return kiln_draft_from_shaders(&(kiln_draft_desc){.defines = "GIVEN=2"}, &path, 1, draft,
                                   error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_check_drafts(init, data, size);
    return 0;
}
