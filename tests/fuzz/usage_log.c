/* Usage logs. Whatever is read must come back the same when it is written again, when it is saved
 * as on Windows, and as far as it goes when it is cut. */
#include "support/fuzz.h"

#include "build/base/buffer.h"
#include "pack/usage.h"

#include <stdlib.h>
#include <string.h>

typedef struct reading {
    kiln_buffer entries; /* the four fields of each, with their zero bytes */
    kiln_buffer written; /* as the run time would write them */
    kiln_code code;
} reading;

static reading read_log(const void *data, size_t size, bool ignores_catalogs) {
    char *text = malloc(size + 1);
    FUZZ_REQUIRE(text);
    memcpy(text, data, size);
    kiln_usage_reader reader = {.at = text, .end = text + size, .name = "log"};
    kiln_error error = {0};
    reading result = {0};
    kiln_put_text(&result.written, KILN_USAGE_HEADER);
    for (kiln_usage_line line; kiln_usage_next(&reader, &line, &error);) {
        const char *const fields[] = {line.shader, line.features, line.state,
                                      ignores_catalogs ? "" : line.catalog};
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            kiln_put(&result.entries, fields[i], strlen(fields[i]) + 1);
        const size_t length = kiln_usage_format(&line, NULL, 0);
        kiln_usage_format(&line, (char *)kiln_extend(&result.written, length), length);
    }
    FUZZ_REQUIRE(reader.failed == (error.code != KILN_OK));
    result.code = error.code;
    free(text);
    return result;
}

static void release(reading *done) {
    free(done->entries.items);
    free(done->written.items);
}

/* Releases `part`. */
static bool is_start_of(reading part, const reading *whole, bool all) {
    const size_t size = part.entries.count;
    const bool same = (all ? size == whole->entries.count : size <= whole->entries.count) &&
                      (!size || !memcmp(part.entries.items, whole->entries.items, size));
    release(&part);
    return same;
}

static void check_as_on_windows(const uint8_t *data, size_t size, const reading *whole) {
    kiln_buffer saved = {0};
    kiln_put_text(&saved, size && data[0] == 0xef ? "" : "\xef\xbb\xbf");
    for (size_t i = 0; i < size; i++) {
        kiln_put_text(&saved, data[i] == '\n' ? "\r" : "");
        kiln_put(&saved, data + i, 1);
    }
    const reading again = read_log(saved.items, saved.count, false);
    FUZZ_REQUIRE(again.code == whole->code);
    FUZZ_REQUIRE(is_start_of(again, whole, true));
    free(saved.items);
}

/* Only what the run time writes: by hand, a carriage return could stand inside a name. A cut may
 * shorten the last catalog's name, and nothing else. */
static void check_cut(const kiln_buffer *written, size_t size) {
    const bool ignores_catalogs = size && written->items[size - 1] != '\n';
    reading whole = read_log(written->items, written->count, ignores_catalogs);
    const reading cut = read_log(written->items, size, ignores_catalogs);
    FUZZ_REQUIRE(cut.code == KILN_OK);
    FUZZ_REQUIRE(is_start_of(cut, &whole, false));
    release(&whole);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reading whole = read_log(data, size, false);
    const kiln_buffer *written = &whole.written;
    FUZZ_REQUIRE(is_start_of(read_log(written->items, written->count, false), &whole, true));
    check_as_on_windows(data, size, &whole);
    check_cut(written, size * 31 % written->count);
    release(&whole);
    return 0;
}
