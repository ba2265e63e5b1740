/* Files for tests, on any platform. */
#ifndef KILN_TESTS_FILES_H
#define KILN_TESTS_FILES_H

#include <stddef.h>

typedef struct test_file {
    void *data; /* the caller frees it */
    size_t size;
} test_file;

/* Fails the test if the file cannot be read. */
test_file test_read_file(const char *path);

#endif
