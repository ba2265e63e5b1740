/* ShaderMake configs. */
#include "support/text.h"

static bool import(const uint8_t *data, size_t size, bool windows, kiln_bytes *draft,
                   kiln_error *error) {
    return kiln_draft_from_shadermake(&(kiln_draft_desc){.defines = "GIVEN=2"},
                                      fuzz_write_text("shaders.cfg", data, size, windows), draft,
                                      error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Large products of braces would take all the time. test_limits.py has those. */
    size_t commas = 0;
    for (size_t i = 0; i < size; i++)
        commas += data[i] == ',';
    if (commas <= 10)
        fuzz_check_drafts(import, data, size);
    return 0;
}
