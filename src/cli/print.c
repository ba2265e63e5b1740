#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void print_diagnostic(void *user, const kiln_diagnostic *diagnostic) {
    call *self = user;
    const size_t size = kiln_diagnostic_format(diagnostic, NULL, 0) + 1;
    char *text = malloc(size);
    if (!text)
        return;
    kiln_diagnostic_format(diagnostic, text, size);
    fprintf(stderr, "%s\n", text);
    free(text);
    self->reported |= diagnostic->severity == KILN_SEVERITY_ERROR;
}

void print_error(call *self) {
    if (!self->reported ||
        (self->error.code != KILN_ERROR_COMPILE && self->error.code != KILN_ERROR_MANIFEST))
        fprintf(stderr, "shaderkiln: error: %s\n", self->error.message);
    self->reported = false;
}

void print_json_string(const char *text) {
    putchar('"');
    for (; *text; text++)
        if ((unsigned char)*text < ' ')
            printf("\\u%04x", (unsigned)*text);
        else
            printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    putchar('"');
}

void clear_progress(progress_bar *bar) {
    fputs(bar->visible ? "\r\033[K" : "", stderr);
    bar->visible = false;
}

bool draw_progress(void *user, uint64_t done, uint64_t total) {
    static const char full[] = "==============================";
    progress_bar *bar = user;
    const double now = seconds_now();
    if (done == total) {
        clear_progress(bar);
    } else if (now - bar->drawn_at > 0.05) {
        const int width = (int)strlen(full);
        fprintf(stderr, "\r[%-*.*s] %" PRIu64 "/%" PRIu64 " texts", width,
                (int)(done * strlen(full) / total), full, done, total);
        *bar = (progress_bar){now, true};
    }
    return true;
}

bool write_output(call *self, const void *data, size_t size) {
    const char *path = self->options[OPTION_OUTPUT];
    if (path && strcmp(path, "-") != 0)
        return kiln_bytes_write(path, data, size, &self->error);
    fwrite(data, 1, size, stdout);
    return true;
}
