/* glslang writes "ERROR: 0:12: 'token' : reason", and goes on after an error as best it can. */
#include "build/compile/glsl.h"

#include "build/expand/lexer.h"

enum {
    MAX_ERRORS = 200
};

typedef struct log_reader {
    const char *text;
    kiln_artifact *artifact;
    kiln_strings undeclared;
    const char *last_statement; /* that had an error */
} log_reader;

static bool skip(const char **at, const char *prefix) {
    const size_t length = strlen(prefix);
    const bool found = !strncmp(*at, prefix, length);
    *at += found ? length : 0;
    return found;
}

/* Where the statement that a line belongs to starts: after a line that ends one. */
static const char *statement_of(const char *text, uint32_t line) {
    const char *start = text;
    for (const char *end = text; line > 1 && (end = strchr(end, '\n')); line--, end++)
        start = end > text && strchr(";{}", end[-1]) ? end + 1 : start;
    return start;
}

/* glslang takes an undeclared name for a float, so each later use can give another error. */
static bool mentions_undeclared(const log_reader *self, const char *statement) {
    for (const char *at = statement; *at && !(at[1] == '\n' && strchr(";{}", *at));) {
        size_t length = 0;
        while (kiln_is_word_letter((unsigned char)at[length]))
            length++;
        for (size_t i = 0; length && i < self->undeclared.count; i++)
            if (!strncmp(self->undeclared.items[i], at, length) &&
                !self->undeclared.items[i][length])
                return true;
        at += length ? length : 1;
    }
    return false;
}

static const char *advice_for(const char *reason) {
    if (strstr(reason, "requires location") || strstr(reason, "require layout(binding") ||
        strstr(reason, "requires layout(binding") || strstr(reason, "uniforms outside a block"))
        return "; for OpenGL-style GLSL, set 'auto_bind: true'";
    if (strstr(reason, "requires SPIR-V") || strstr(reason, "targeted SPIR-V version"))
        return "; raise 'vulkan_version'";
    return "";
}

static void add_error(log_reader *self, uint32_t line, const char *token, const char *reason) {
    const bool undeclared = token && !strcmp(reason, "undeclared identifier");
    const char *statement = statement_of(self->text, line);
    const bool stops = strstr(reason, "syntax error");
    const bool follows =
        self->artifact->failed && (!line || stops || statement == self->last_statement ||
                                   mentions_undeclared(self, statement));
    if (undeclared) {
        KILN_PUSH(self->undeclared, token);
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR, line, "'%s' is not declared", token);
    } else if (!follows && token && *token) {
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR, line, "'%s': %s%s", token, reason,
                          advice_for(*advice_for(token) ? token : reason));
    } else if (!follows) {
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR, line, "%s", reason);
    }
    self->last_statement = statement;
    self->artifact->gave_up |= stops;
}

static void read_line(log_reader *self, char *text) {
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = 0;
    const char *at = text;
    const bool warning = skip(&at, "WARNING: ");
    if (!warning && !skip(&at, "ERROR: ") && !skip(&at, "INTERNAL ERROR: ") &&
        !skip(&at, "UNIMPLEMENTED: "))
        return;
    uint32_t line = 0;
    if (skip(&at, "0:")) {
        char *rest;
        line = (uint32_t)strtoul(at, &rest, 10);
        at = rest;
        skip(&at, ": ");
    }
    const char *token = NULL;
    char *token_end = *at == '\'' ? strstr(text + (at - text), "' : ") : NULL;
    if (token_end) {
        *token_end = 0;
        token = at + 1;
        at = token_end + 4 + strspn(token_end + 4, " ");
    }
    if (strstr(at, "all default precisions are highp")) /* which is the standard's default */
        return;
    if (!warning)
        add_error(self, line, token, at);
    else if (token && *token)
        kiln_artifact_say(self->artifact, KILN_SEVERITY_WARNING, line, "'%s': %s", token, at);
    else
        kiln_artifact_say(self->artifact, KILN_SEVERITY_WARNING, line, "%s", at);
}

void kiln_glsl_read_log(const char *log, const char *text, kiln_artifact *artifact) {
    log_reader self = {.text = text, .artifact = artifact};
    for (size_t length, errors = 0; *log && errors < MAX_ERRORS;
         log += length + (log[length] != 0)) {
        length = strcspn(log, "\n");
        errors += log[0] == 'E';
        read_line(&self, kiln_arena_copy(&artifact->arena, log, length));
    }
    free(self.undeclared.items);
}
