/* ShaderMake configs. */
#include "support/text.h"

static bool import(const uint8_t *data, size_t size, bool windows, kiln_bytes *draft,
                   kiln_error *error) {
    return kiln_draft_from_shadermake(&(kiln_draft_desc){.defines = "GIVEN=2"},
                                      fuzz_write_text("shaders.cfg", data, size, windows), draft,
                                      error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_check_drafts(import, data, size);
    return 0;
}
