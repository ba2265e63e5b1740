/* The man page, made from the tables that the parser reads. */
#include "cli.h"

static const char opening[] =
    ".TH SHADERKILN 1 \"\" \"shaderkiln " KILN_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "shaderkiln \\- build shader variants into one pack\n"
    ".SH SYNOPSIS\n"
    ".B shaderkiln\n.I COMMAND\n.RI [ ARGUMENT ...]\n.br\n"
    ".B shaderkiln\n.BR \\-\\-help \" | \" \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "A manifest, in YAML or JSON, lists shaders with their stages, their features, and rules on\n"
    "which features go together.\n"
    "A variant is a shader with a value for each feature.\n"
    ".B shaderkiln\n"
    "compiles each distinct text of the variants once, keeps the results in a cache, and writes\n"
    "them to a pack that the run-time library reads.\n"
    ".PP\n"
    "Results go to standard output, and progress and diagnostics to standard error.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B SHADERKILN_CACHE\nThe cache's folder.\n"
    ".TP\n.B XDG_CACHE_HOME\nWithout the above, the cache is the folder\n.I shaderkiln\n"
    "in this one, or else in\n.IR \\(ti/.cache .\n"
    ".TP\n.B SHADERKILN_CACHE_SIZE\nThe cache's limit, such as 500M or 2G.\n"
    ".TP\n.B SHADERKILN_REMOTE_TOKEN\nA bearer token for the remote cache.\n"
    ".TP\n.B SHADERKILN_REMOTE_TIMEOUT\nSeconds to wait for the remote cache.\n"
    ".TP\n.B SSL_CERT_FILE\nThe certificates that the remote cache is verified against.\n"
    ".TP\n.B SHADERKILN_WGPU\nThe wgpu-native library, which validates WGSL.\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone.\n"
    ".TP\n.B 1\nThe work failed, as when a shader does not compile.\n"
    ".TP\n.B 2\nThe call or the manifest is wrong.\n"
    ".SH EXAMPLES\n"
    "Draft a manifest, and build it with a header of constants:\n"
    ".IP\n.EX\n"
    "shaderkiln init lit.vert lit.frag \\-o shaders.yaml\n"
    "shaderkiln build shaders.yaml \\-o shaders.pack \\-\\-header shaders.h\n"
    ".EE\n.PP\n"
    "See what a play test never used, and ship without it:\n"
    ".IP\n.EX\n"
    "shaderkiln report shaders.yaml \\-\\-used play.log \\-o report.html\n"
    "shaderkiln build shaders.yaml \\-\\-used play.log \\-o shaders.pack\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    ".BR glslc (1),\n.BR spirv\\-val (1)\n";

static void print_roff(const char *font, const char *text) {
    printf("\\f%s", font);
    for (; *text; text++)
        switch (*text) {
        case '-':
            fputs("\\-", stdout);
            break;
        case '~':
            fputs("\\(ti", stdout);
            break;
        case '\\':
            fputs("\\e", stdout);
            break;
        default:
            putchar(*text);
        }
    fputs("\\fR", stdout);
}

static void print_option(const char *spelling, const char *value) {
    print_roff("B", spelling);
    if (value) {
        putchar(' ');
        print_roff("I", value);
    }
}

static void print_command(const command *own) {
    printf(".TP\n\\fB%s\\fR ", own->name);
    print_roff("I", own->subject);
    for (int required = 1; required >= 0; required--)
        for (option i = 0; i < OPTION_COUNT; i++)
            if ((required ? own->required : own->optional) >> i & 1) {
                fputs(required ? " " : " [", stdout);
                print_option(options[i].brief ? options[i].brief : options[i].name,
                             options[i].value);
                fputs(required ? "" : "]", stdout);
            }
    putchar('\n');
    print_roff("R", own->summary);
    puts(".");
}

bool run_manual(call *self) {
    (void)self;
    fputs(opening, stdout);
    for (const command *own = commands; own->name; own++)
        print_command(own);
    puts(".SH OPTIONS");
    for (option i = 0; i < OPTION_COUNT; i++) {
        puts(".TP");
        if (options[i].brief) {
            print_option(options[i].brief, NULL);
            fputs(", ", stdout);
        }
        print_option(options[i].name, options[i].value);
        putchar('\n');
        print_roff("R", options[i].help);
        putchar('\n');
    }
    fputs(closing, stdout);
    return true;
}
