#include "cli.h"

#include <stdlib.h>
#include <string.h>

#define STAGE (OPTION(SHADER) | OPTION(STAGE))
#define FEATURES (OPTION(TARGET) | OPTION(DEFINE))
#define CACHE (OPTION(CACHE) | OPTION(CACHE_SIZE))
#define HEADER (OPTION(HEADER) | OPTION(EMBED))
#define BUILDING                                                                                   \
    (OPTION(JOBS) | CACHE | OPTION(NO_CACHE) | OPTION(REMOTE_CACHE) | OPTION(REMOTE_READ_ONLY) |   \
     OPTION(USED) | OPTION(MAX_TEXTS) | OPTION(JSON) | OPTION(QUIET))
#define DRAFTING (OPTION(OUTPUT) | OPTION(DEFINE) | OPTION(INCLUDE) | OPTION(FORCE))

const command commands[] = {
    {"build", "MANIFEST", "Compile every reachable variant into one pack", OPTION(OUTPUT),
     BUILDING | OPTION(SHARD) | OPTION(DEPFILE) | HEADER, run_build},
    {"watch", "MANIFEST", "Build, and build again whenever a source is saved", OPTION(OUTPUT),
     BUILDING | HEADER, run_watch},
    {"count", "MANIFEST", "Count the variants, with and without the rules", 0,
     OPTION(SHADER) | OPTION(JSON), run_count},
    {"list", "MANIFEST", "List the reachable variants, one a line", 0, OPTION(SHADER), run_list},
    {"expand", "MANIFEST", "Print the text that the compiler gets for one variant", STAGE,
     FEATURES | OPTION(OUTPUT), run_expand},
    {"extract", "PACK", "Write one module as the driver gets it", STAGE | OPTION(OUTPUT), FEATURES,
     run_extract},
    {"inspect", "PACK", "Show a pack's shaders and their reflection", 0,
     STAGE | FEATURES | OPTION(JSON), run_inspect},
    {"verify", "PACK", "Check every byte of a pack", 0, 0, run_verify},
    {"usage", "merge LOG...", "Join usage logs", OPTION(OUTPUT), 0, run_usage},
    {"cache", "stats|gc|clear", "Measure, trim or empty the cache", 0, CACHE | OPTION(JSON),
     run_cache},
    {"report", "MANIFEST", "Chart compile time, size and use on one HTML page", OPTION(OUTPUT),
     BUILDING & ~OPTION(JSON), run_report},
    {"init", "FILE...", "Draft a manifest from the macros that shaders test", 0, DRAFTING,
     run_init},
    {"import", "CONFIG", "Turn a ShaderMake config into a manifest", 0,
     DRAFTING | OPTION(SOURCE_DIR), run_import},
    {"completion", "bash|zsh|fish", "Print a completion script", 0, 0, run_completion},
    {"manual", "", "Print the man page, for 'man -l -'", 0, 0, run_manual},
    {0}};

static void print_commands(FILE *out) {
    fputs("usage: shaderkiln COMMAND ...\n\n", out);
    for (size_t i = 0; commands[i].name; i++)
        fprintf(out, "  %-12s%-16s%s\n", commands[i].name, commands[i].subject,
                commands[i].summary);
    fputs("\n'shaderkiln COMMAND --help' lists a command's options.\n", out);
}

static int exit_status(kiln_code code) {
    const bool wrong = code == KILN_ERROR_ARGUMENT || code == KILN_ERROR_MANIFEST ||
                       code == KILN_ERROR_NOT_FOUND || code == KILN_ERROR_UNREACHABLE;
    return wrong ? EXIT_WRONG_CALL : EXIT_FAILED;
}

static int run(const command *chosen, char *const *arguments) {
    size_t room = 1;
    for (char *const *argument = arguments; *argument; argument++)
        room += strlen(*argument) + 1;
    char *defines = calloc(room, 1);
    call self = {.more = calloc(room, sizeof *self.more),
                 .includes = calloc(room, sizeof *self.includes),
                 .reporter = {print_diagnostic, &self},
                 .error = {KILN_ERROR_MEMORY, "out of memory"}};
    const bool understood =
        defines && self.more && self.includes && read_arguments(chosen, arguments, defines, &self);
    if (understood && self.options[OPTION_HELP]) {
        fputs("usage: ", stdout);
        print_usage(chosen, stdout);
        printf("\n%s.\n\n", chosen->summary);
        print_options(chosen);
    }
    const bool done = understood && (self.options[OPTION_HELP] || chosen->run(&self));
    free(defines);
    free(self.more);
    free(self.includes);
    if (!done)
        print_error(&self);
    if (!understood) {
        fputs("usage: ", stderr);
        print_usage(chosen, stderr);
    }
    return done ? EXIT_DONE : exit_status(self.error.code);
}

static int dispatch(const char *name, char *const *arguments) {
    for (size_t i = 0; commands[i].name; i++)
        if (!strcmp(name, commands[i].name))
            return run(&commands[i], arguments);
    if (!strcmp(name, "--version")) {
        puts("shaderkiln " KILN_VERSION);
    } else if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_commands(stdout);
    } else {
        fprintf(stderr, "shaderkiln: error: unknown command '%s'\n", name);
        print_commands(stderr);
        return EXIT_WRONG_CALL;
    }
    return EXIT_DONE;
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_commands(stderr);
        return EXIT_WRONG_CALL;
    }
    prepare_process();
    const int status = dispatch(arguments[1], arguments + 2);
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    perror("shaderkiln: error: cannot write the result");
    return EXIT_FAILED;
}
