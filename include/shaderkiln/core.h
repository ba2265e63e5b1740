/* What every part of shaderkiln shares: errors and the allocator. */
#ifndef SHADERKILN_CORE_H
#define SHADERKILN_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION "0.1.0"

#if defined(__GNUC__)
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_code {
    KILN_OK = 0,
    KILN_ERROR_ARGUMENT,    /* the call itself is wrong */
    KILN_ERROR_MEMORY,      /* the allocator returned NULL */
    KILN_ERROR_LIMIT,       /* a documented limit was passed */
    KILN_ERROR_NOT_FOUND,   /* no such shader, feature, value, stage or target */
    KILN_ERROR_UNREACHABLE, /* the variant breaks a rule of its shader */
    KILN_ERROR_ABSENT,      /* the variant is legal, but this pack does not hold it */
    KILN_ERROR_DAMAGED,     /* stored data is cut short, corrupt or of another kind */
    KILN_ERROR_UNSUPPORTED, /* needs a newer shaderkiln, or a library or feature that is missing */
    KILN_ERROR_STALE,       /* a ticket or id that is superseded, zeroed or another object's */
    KILN_ERROR_IO,          /* a file could not be read or written */
    KILN_ERROR_MANIFEST,    /* the manifest is wrong */
    KILN_ERROR_COMPILE,     /* a shader did not compile */
    KILN_ERROR_BACKEND,     /* the graphics API reported a failure */
    KILN_ERROR_CANCELLED
} kiln_code;

/* A call that can fail returns false or NULL and fills the kiln_error passed as its last argument,
 * which may be NULL. Success leaves it untouched. */
typedef struct kiln_error {
    kiln_code code;
    char message[1020]; /* where, what and what to do; always terminated */
} kiln_error;

/* Zeroed, it means the C library's heap. `allocate` returns NULL on failure; `alignment` is a power
 * of two up to 64. `release` gets the size that was asked for, and never NULL. Both are called on
 * whichever threads use the object that holds the allocator. */
typedef struct kiln_allocator {
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} kiln_allocator;

#ifdef __cplusplus
}
#endif
#endif
