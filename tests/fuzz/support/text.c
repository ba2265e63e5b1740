#include "text.h"

#include "build/variants/manifest.h"

const char *fuzz_write_text(const char *name, const uint8_t *data, size_t size, bool windows) {
    kiln_buffer text = {0};
    kiln_put_text(&text, windows && (!size || data[0] != 0xef) ? "\xef\xbb\xbf" : "");
    for (size_t i = 0; i < size; i++) {
        if (windows && data[i] == '\n' && (!i || data[i - 1] != '\r'))
            KILN_PUSH(text, '\r');
        KILN_PUSH(text, (char)data[i]);
    }
    const char *path = fuzz_write(name, text.items, text.count);
    free(text.items);
    return path;
}

const char *fuzz_write_shader(const char *name, const uint8_t *data, size_t size, bool windows) {
    const char *const names[] = {"b.h", "a.h"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        const uint8_t *feed = size ? memrchr(data, '\f', size) : NULL;
        const size_t before = feed ? (size_t)(feed - data) : size;
        fuzz_write_text(names[i], data + before, size - before, windows);
        size = before;
    }
    return fuzz_write_text(name, data, size, windows);
}

bool fuzz_mentions(const uint8_t *data, size_t size, const char *word) {
    return size && memmem(data, size, word, strlen(word));
}

void fuzz_check_drafts(fuzz_drafter *drafter, const uint8_t *data, size_t size) {
    kiln_bytes drafts[2] = {0};
    kiln_error errors[2] = {0};
    fuzz_confine(true);
    for (int windows = 0; windows < 2; windows++)
        FUZZ_REQUIRE(drafter(data, size, windows, &drafts[windows], &errors[windows]) ==
                     !errors[windows].code);
    fuzz_confine(false);
    FUZZ_REQUIRE(!strcmp(errors[0].message, errors[1].message));
    if (!errors[0].code) {
        FUZZ_REQUIRE(!strcmp(drafts[0].data, drafts[1].data));
        const kiln_buffer text = {.items = drafts[0].data, .count = drafts[0].size};
        kiln_manifest *manifest = kiln_manifest_load("", &text, NULL, NULL);
        FUZZ_REQUIRE(manifest);
        kiln_manifest_close(manifest);
    }
    kiln_bytes_free(&drafts[0]);
    kiln_bytes_free(&drafts[1]);
}
