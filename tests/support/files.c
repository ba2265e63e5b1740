#include "support/files.h"

#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

test_file test_read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    assert_int_equal(fseek(stream, 0, SEEK_END), 0);
    const size_t size = (size_t)ftell(stream);
    const test_file file = {malloc(size + 1), size};
    rewind(stream);
    assert_int_equal(fread(file.data, 1, size, stream), size);
    fclose(stream);
    return file;
}
