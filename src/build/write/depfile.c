#include "build/write/depfile.h"

#include "build/base/files.h"

static bool put_path(kiln_buffer *out, const char *path, const char *also_forbidden,
                     kiln_error *error) {
    /* Make takes brackets for a wildcard if that matches anything. Ninja has no escape for them,
     * and would run the command every time, so they are escaped only then. */
    const char *escaped = strchr(path, '[') && kiln_pattern_matches(path) ? " #:[" : " #:";
    const size_t drive = kiln_path_root(path) > 1 ? 2 : 0;
    kiln_put(out, path, drive);
    for (const char *at = path + drive; *at; at++) {
        if ((unsigned char)*at < ' ' || strchr(";|\\", *at) || strchr(also_forbidden, *at))
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "a depfile cannot name '%s', because of its '%c'; rename it", path,
                             (unsigned char)*at < ' ' ? '?' : *at);
        kiln_put_text(out, *at == '$' ? "$" : strchr(escaped, *at) ? "\\" : "");
        KILN_PUSH(*out, *at);
    }
    return true;
}

bool kiln_depfile_text(const char *target, const kiln_strings *inputs, kiln_buffer *out,
                       kiln_error *error) {
    /* Make takes '=' for an assignment in the first word on either side of the colon. */
    bool good = put_path(out, target, "=", error);
    kiln_put_text(out, ":");
    for (size_t i = 0; good && i < inputs->count; i++) {
        kiln_put_text(out, i ? " \\\n  " : " ");
        good = put_path(out, inputs->items[i], i ? "" : "=", error);
    }
    kiln_put_text(out, "\n");
    /* A rule for each input lets Make go on when one has been deleted. */
    for (size_t i = 1; good && i < inputs->count; i++)
        if (!strpbrk(inputs->items[i], "=%") && put_path(out, inputs->items[i], "", error))
            kiln_put_text(out, ":\n");
    return good;
}
