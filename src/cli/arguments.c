#include "cli.h"

#include <string.h>

const option_help options[OPTION_COUNT] = {
    {"-o", "--output", "FILE", "the file to write"},
    {NULL, "--shader", "NAME", "a shader of the manifest"},
    {NULL, "--stage", "STAGE", "vertex, fragment, compute, ..."},
    {NULL, "--target", "TARGET", "vulkan, gles or webgpu; by default the shader's first"},
    {"-D", "--define", "NAME[=VALUE]", "set a feature or macro; may be repeated"},
    {"-j", "--jobs", "N", "threads; by default one for each core"},
    {NULL, "--cache", "DIR", "by default $SHADERKILN_CACHE, else ~/.cache/shaderkiln"},
    {NULL, "--cache-size", "SIZE", "by default $SHADERKILN_CACHE_SIZE, else 2G"},
    {NULL, "--no-cache", NULL, "neither read nor write a cache"},
    {NULL, "--remote-cache", "URL",
     "a cache shared over HTTP; a token is read from $SHADERKILN_REMOTE_TOKEN"},
    {NULL, "--remote-read-only", NULL, "never write to the remote cache"},
    {NULL, "--shard", "I/N", "compile share I of N into the cache, and make no pack"},
    {NULL, "--used", "LOG", "only the variants in a usage log, and those kept; may be repeated"},
    {NULL, "--max-texts", "N", "refuse a build of more distinct texts; by default 500000"},
    {NULL, "--depfile", "FILE", "list the inputs for Make or Ninja"},
    {NULL, "--header", "FILE", "write a C header of shader and feature constants"},
    {NULL, "--embed", NULL, "put the pack in the header too"},
    {"-I", "--include", "DIR", "a folder for #include; may be repeated"},
    {NULL, "--source-dir", "DIR", "where the config's paths start; by default its own folder"},
    {NULL, "--force", NULL, "replace the file of -o if it exists"},
    {NULL, "--json", NULL, "print the result as JSON"},
    {"-q", "--quiet", NULL, "print only warnings and errors"},
    {"-h", "--help", NULL, "print this"}};

bool wrong_call(call *self, const char *before, const char *word, const char *after) {
    self->error.code = KILN_ERROR_ARGUMENT;
    snprintf(self->error.message, sizeof self->error.message, "%s%s%s", before, word, after);
    return false;
}

static const char *spelling(option which) {
    return options[which].brief && options[which].value ? options[which].brief
                                                        : options[which].name;
}

void print_usage(const command *chosen, FILE *out) {
    fprintf(out, "shaderkiln %s %s", chosen->name, chosen->subject);
    for (option i = 0; i < OPTION_COUNT; i++)
        if (chosen->required >> i & 1)
            fprintf(out, " %s %s", spelling(i), options[i].value);
    fputs(chosen->optional ? " [options]\n" : "\n", out);
}

void print_options(const command *chosen) {
    for (option i = 0; i < OPTION_COUNT; i++) {
        if (!((chosen->required | chosen->optional | OPTION(HELP)) >> i & 1))
            continue;
        const int width = printf("  %s%s%s %s", options[i].brief ? options[i].brief : "",
                                 options[i].brief ? ", " : "    ", options[i].name,
                                 options[i].value ? options[i].value : "");
        printf("%*s%s\n", 30 - width, "", options[i].help);
    }
}

/* Also gives the value where it is attached, as in "-j4" and "--cache=dir". */
static option find_option(const char *argument, const char **value) {
    for (option i = 0; i < OPTION_COUNT; i++) {
        const size_t length = strlen(options[i].name);
        const char *rest;
        if (!strncmp(argument, options[i].name, length) && strchr("=", argument[length]))
            rest = argument[length] ? argument + length + 1 : NULL;
        else if (options[i].brief && !strncmp(argument, options[i].brief, 2))
            rest = argument[2] ? argument + 2 : NULL;
        else
            continue;
        *value = rest;
        return rest && !options[i].value ? OPTION_COUNT : i;
    }
    return OPTION_COUNT;
}

bool read_arguments(const command *chosen, char *const *arguments, char *defines, call *self) {
    char *defines_end = defines;
    for (bool more_options = true; *arguments;) {
        const char *argument = *arguments++, *value = NULL;
        if (more_options && !strcmp(argument, "--")) {
            more_options = false;
            continue;
        }
        if (!more_options || argument[0] != '-' || !argument[1]) {
            if (!*chosen->subject || (self->subject && !strstr(chosen->subject, "...")))
                return wrong_call(self, "unexpected '", argument, "'");
            *(self->subject ? &self->more[self->more_count++] : &self->subject) = argument;
            continue;
        }
        const option found = find_option(argument, &value);
        if (!((chosen->required | chosen->optional | OPTION(HELP)) >> found & 1))
            return wrong_call(self, "unknown option '", argument, "'");
        if (options[found].value && !value && !(value = *arguments++))
            return wrong_call(self, "'", argument, "' needs a value");
        if (found == OPTION_USED)
            self->more[self->more_count++] = value;
        if (found == OPTION_INCLUDE)
            self->includes[self->include_count++] = value;
        if (found == OPTION_DEFINE && value)
            defines_end += sprintf(defines_end, "%s ", value);
        self->options[found] = found == OPTION_DEFINE ? defines : value ? value : "";
    }
    if (self->options[OPTION_HELP])
        return true;
    if (!self->subject && *chosen->subject)
        return wrong_call(self, "missing ", chosen->subject, "");
    for (option i = 0; i < OPTION_COUNT; i++)
        if (chosen->required >> i & 1 && !self->options[i] && !self->options[OPTION_SHARD])
            return wrong_call(self, "missing ", spelling(i), "");
    return true;
}

bool read_stage_and_target(call *self, const kiln_shader *shader, kiln_stage *stage,
                           kiln_target *target) {
    const char *stage_name = self->options[OPTION_STAGE],
               *target_name = self->options[OPTION_TARGET];
    for (*target = 0; *target + 1 < KILN_TARGET_COUNT && !(shader->targets >> *target & 1);)
        ++*target;
    if ((stage_name && !kiln_stage_parse(stage_name, stage, &self->error)) ||
        (target_name && !kiln_target_parse(target_name, target, &self->error)))
        return false;
    if (stage_name && !(shader->stages >> *stage & 1))
        return wrong_call(self, "the shader has no ", stage_name, " stage");
    return shader->targets >> *target & 1 ||
           wrong_call(self, "the shader is not built for ", kiln_target_name(*target), "");
}
