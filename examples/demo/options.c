#include "options.h"

#include "materials.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: demo [options]\n"
    "  --backend NAME    vulkan (the default), or with no window webgpu or gles\n"
    "  --png FILE        write the last picture there, and open no window\n"
    "  --bare            leave the text and the plot out of that picture\n"
    "  --json            print the figures as JSON, and open no window\n"
    "  --window          open a window even so, or fail\n"
    "  --once            close the window when both runs have ended\n"
    "  --variants N      how many of the characters' 224 variants to use\n"
    "  --validate        count validation messages, and fail on any\n"
    "  --no-baseline     leave out the run that compiles on first use\n"
    "  --pack FILE       play from this pack\n"
    "  --record LOG      add the pipelines that are used to a usage log\n"
    "  --from-log LOG    warm the pipelines in a usage log, instead of those listed\n"
    "  --on-demand YAML  compile from this manifest what the pack lacks\n"
    "  --live            play on with no baseline, and reload the pack whenever it changes\n";

static _Noreturn void refuse(const char *problem, const char *argument) {
    fprintf(stderr, "demo: %s '%s'\n%s", problem, argument, usage);
    exit(2);
}

static void take_value(options *o, const char *option, const char *value) {
    char *end;
    const char **path = !strcmp(option, "--png")         ? &o->png
                        : !strcmp(option, "--pack")      ? &o->pack
                        : !strcmp(option, "--record")    ? &o->loop.record
                        : !strcmp(option, "--from-log")  ? &o->loop.from_log
                        : !strcmp(option, "--on-demand") ? &o->loop.manifest
                                                         : NULL;
    if (path) {
        *path = value;
    } else if (!strcmp(option, "--variants")) {
        const long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > CHARACTER_VARIANTS)
            refuse("--variants takes 1 to 224, not", value);
        o->variants = (uint32_t)count;
    } else if (strcmp(option, "--backend") != 0) {
        refuse("unknown option", option);
    } else {
        o->api = gpu_find(value);
        if (!o->api)
            refuse("there is no back end", value);
    }
}

options options_parse(char **arguments) {
    options o = {.api = &gpu_vulkan_api, .variants = CHARACTER_VARIANTS};
    for (const char *option; (option = *++arguments);) {
        bool *flag = !strcmp(option, "--json")          ? &o.json
                     : !strcmp(option, "--window")      ? &o.window
                     : !strcmp(option, "--bare")        ? &o.bare
                     : !strcmp(option, "--once")        ? &o.once
                     : !strcmp(option, "--validate")    ? &o.validate
                     : !strcmp(option, "--no-baseline") ? &o.no_baseline
                     : !strcmp(option, "--live")        ? &o.live
                                                        : NULL;
        if (!strcmp(option, "--help"))
            exit(fputs(usage, stdout) < 0);
        if (flag)
            *flag = true;
        else if (arguments[1])
            take_value(&o, option, *++arguments);
        else
            refuse("unknown option, or no value for", option);
    }
    if (o.window && o.api != &gpu_vulkan_api)
        refuse("only vulkan has a window, not", o.api->name);
    if (o.live && !o.pack)
        refuse("there is no pack to follow without", "--pack");
    o.no_baseline |= o.live;
    return o;
}
