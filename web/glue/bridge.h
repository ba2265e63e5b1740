/* How C and JavaScript talk.
 *
 * JavaScript knows the layout of no struct but kiln_draw. A call takes its longer arguments from a
 * queue and gives its results to another, one value at a time, in the order that its comment lists.
 * JavaScript has checked that each number fits its type. A call that fails returns 0 and leaves its
 * reason for web_last_error.
 *
 * One instance of the module serves one thread, so unlike the library this keeps global state. */
#ifndef KILN_WEB_BRIDGE_H
#define KILN_WEB_BRIDGE_H

#include <shaderkiln/core.h>

#ifdef __wasm__
#define WEB_EXPORT(name) __attribute__((used, export_name(#name)))
#define WEB_IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define WEB_EXPORT(name)
#define WEB_IMPORT(name)
#endif

extern kiln_error web_error;
extern const kiln_allocator web_heap;

WEB_IMPORT(take) double web_take(void);
WEB_IMPORT(give) void web_give(double number);
WEB_IMPORT(giveText) void web_give_text(const char *text, size_t size);
/* Drops what has been given and not yet read. */
WEB_IMPORT(forgetGiven) void web_forget_given(void);

static inline uint32_t web_take_u32(void) {
    return (uint32_t)web_take();
}

void web_give_string(const char *text);

/* Gives the code and the message. */
WEB_EXPORT(lastError) void web_last_error(void);

WEB_EXPORT(allocate) void *web_allocate(size_t size);
WEB_EXPORT(release) void web_release(void *memory, size_t size);
WEB_EXPORT(bytesInUse) size_t web_bytes_in_use(void);

#endif
