#include "build/compile/wgsl.h"

void kiln_wgpu_missing(const char *why, kiln_error *error) {
    kiln_error_set(error, KILN_ERROR_UNSUPPORTED,
                   "WGSL cannot be validated, so it is not built: %s.\n"
                   "  It needs wgpu-native 27, from https://github.com/gfx-rs/wgpu-native/releases "
                   "or as conda-forge's wgpu-native and webgpu-headers.\n"
                   "  Unpack it, then %s",
                   why,
                   *kiln_wgpu_path() ? "set SHADERKILN_WGPU to its library's path"
                                     : "build shaderkiln with: make WGPU_DIR=that/folder");
}

/* Without numbers like "[5]", which count a module's items and so differ between variants. */
static void put_line(kiln_buffer *out, const char *at) {
    for (; *at && *at != '\n'; at++) {
        const size_t digits = *at == '[' ? strspn(at + 1, "0123456789") : 0;
        if (digits && at[digits + 1] == ']') {
            kiln_put_text(out, "[...]");
            at += digits + 1;
        } else {
            KILN_PUSH(*out, *at);
        }
    }
}

/* The log has a headline; the source under a line that ends "name:line:column", numbered and with
 * carets below what is meant; and notes that start with "= ". The last of each is the most exact.
 */
static void read_log(const char *log, kiln_artifact *artifact) {
    const char *headline = strstr(log, " error: "), *call = strstr(log, "ShaderModule\n");
    headline = headline ? headline + strlen(" error: ")
               : call   ? call + strlen("ShaderModule\n")
                        : log;
    const char *place = strstr(headline, "\xe2\x94\x8c"), *note = NULL;
    place = place ? strchr(place, ':') : NULL;
    uint32_t line = place ? (uint32_t)strtoul(place + 1, NULL, 10) : 0, shown = 0;
    for (const char *at = headline; (at = strchr(at, '\n'));) {
        at += 1 + strspn(at + 1, " ");
        const char *caret = memchr(at, '^', strcspn(at, "\n"));
        if (*at >= '1' && *at <= '9')
            shown = (uint32_t)strtoul(at, NULL, 10);
        else if (!strncmp(at, "= ", 2))
            note = at + 2;
        else if (caret && caret[-1] == ' ' && shown)
            line = shown;
    }
    kiln_buffer text = {0};
    put_line(&text, headline + strspn(headline, " \n"));
    if (note) {
        kiln_put_text(&text, ": ");
        put_line(&text, note);
    }
    kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, line, "%s", kiln_text(&text));
    free(text.items);
}

bool kiln_wgsl_compile(kiln_wgpu *wgpu, const kiln_task *task, kiln_artifact *artifact,
                       kiln_error *error) {
    kiln_buffer log = {0};
    const bool checked = kiln_wgpu_validate(wgpu, task, &log, error);
    if (log.count) {
        read_log(kiln_text(&log), artifact);
        artifact->gave_up = true;
    } else if (checked) {
        kiln_wgsl_reflect(task, artifact);
        kiln_put(&artifact->code, task->text, task->size);
    }
    free(log.items);
    return checked;
}
