/* The command line: arguments and printing. All the work is behind the public headers. */
#ifndef KILN_CLI_H
#define KILN_CLI_H

#include <shaderkiln/build.h>

#include <stdio.h>

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_CALL = 2
};

typedef enum option {
    OPTION_OUTPUT,
    OPTION_SHADER,
    OPTION_STAGE,
    OPTION_TARGET,
    OPTION_DEFINE,
    OPTION_JOBS,
    OPTION_CACHE,
    OPTION_CACHE_SIZE,
    OPTION_NO_CACHE,
    OPTION_REMOTE_CACHE,
    OPTION_REMOTE_READ_ONLY,
    OPTION_SHARD,
    OPTION_USED,
    OPTION_MAX_TEXTS,
    OPTION_DEPFILE,
    OPTION_HEADER,
    OPTION_EMBED,
    OPTION_INCLUDE,
    OPTION_SOURCE_DIR,
    OPTION_FORCE,
    OPTION_JSON,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_COUNT
} option;

#define OPTION(name) (1u << OPTION_##name)

typedef struct option_help {
    const char *brief, *name, *value, *help; /* `brief` and `value` may be NULL */
} option_help;

extern const option_help options[OPTION_COUNT];

typedef struct call {
    const char *subject;
    const char **more; /* further subjects, where the command takes them, and each --used */
    size_t more_count;
    const char **includes; /* each -I */
    size_t include_count;
    const char *options[OPTION_COUNT]; /* NULL if not given; each -D is added to the one before */
    kiln_reporter reporter;
    kiln_error error;
    bool reported; /* an error has been printed as a diagnostic */
} call;

typedef struct command {
    const char *name, *subject, *summary; /* a subject with "..." takes more */
    uint32_t required, optional;          /* OPTION() bits */
    bool (*run)(call *self);
} command;

extern const command commands[]; /* ended by one without a name */

/* ---- arguments.c ---- */

/* `defines`, `self->more` and `self->includes` need room for all the arguments. */
bool read_arguments(const command *chosen, char *const *arguments, char *defines, call *self);
void print_usage(const command *chosen, FILE *out);
void print_options(const command *chosen);

/* Sets a KILN_ERROR_ARGUMENT, and returns false. */
bool wrong_call(call *self, const char *before, const char *word, const char *after);

/* ---- print.c ---- */

void print_diagnostic(void *user, const kiln_diagnostic *diagnostic);
/* Prints the call's error, unless that was a diagnostic. */
void print_error(call *self);
void print_json_string(const char *text);

/* For kiln_build_desc.progress. `user` is a zeroed progress_bar. */
typedef struct progress_bar {
    double drawn_at;
    bool visible;
} progress_bar;
bool draw_progress(void *user, uint64_t done, uint64_t total);
void clear_progress(progress_bar *bar);

/* ---- system.c ---- */

void prepare_process(void);
bool can_draw_progress(void);
double seconds_now(void);

/* ---- inspect.c ---- */

bool print_pack(const kiln_pack *pack, size_t size, kiln_decoder *decoder, bool json,
                kiln_error *error);
bool print_program(kiln_decoder *decoder, const kiln_program *program, bool json,
                   kiln_error *error);

/* ---- The commands ---- */

bool run_count(call *self);
bool run_list(call *self);
bool run_expand(call *self);
bool run_build(call *self);
bool run_watch(call *self);
bool run_usage(call *self);
bool run_cache(call *self);
bool run_extract(call *self);
bool run_inspect(call *self);
bool run_verify(call *self);
bool run_init(call *self);
bool run_import(call *self);
bool run_report(call *self);
bool run_completion(call *self);
bool run_manual(call *self);

/* Reads the options of a command that compiles. NULL if they are wrong. */
kiln_builder *prepare_build(call *self, progress_bar *bar, kiln_build_desc *desc);

/* Reads --stage and --target for a shader. Without --target, it is the shader's first. */
bool read_stage_and_target(call *self, const kiln_shader *shader, kiln_stage *stage,
                           kiln_target *target);

/* To the file of -o, or else to standard output. */
bool write_output(call *self, const void *data, size_t size);

#endif
