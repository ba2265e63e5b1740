/* Completion for bash, zsh and fish, made from the tables that the parser reads. */
#include "cli.h"

#include <string.h>

/* What may stand for a placeholder of the tables. */
typedef struct offer {
    char words[256]; /* parted by spaces */
    bool files, folders;
} offer;

static void add_word(offer *own, const char *word, size_t length) {
    const size_t used = strlen(own->words);
    snprintf(own->words + used, sizeof own->words - used, "%s%.*s", used ? " " : "", (int)length,
             word);
}

/* Words in small letters, as in "stats|gc|clear" and "merge LOG...", stand for themselves. */
static offer offer_for(const char *placeholder) {
    static const char *const paths[] = {"FILE", "LOG", "MANIFEST", "PACK", "CONFIG"};
    offer own = {.folders = !strcmp(placeholder, "DIR")};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        own.files |= strstr(placeholder, paths[i]) != NULL;
    for (kiln_stage i = 0; i < KILN_STAGE_COUNT && !strcmp(placeholder, "STAGE"); i++)
        add_word(&own, kiln_stage_name(i), strlen(kiln_stage_name(i)));
    for (kiln_target i = 0; i < KILN_TARGET_COUNT && !strcmp(placeholder, "TARGET"); i++)
        add_word(&own, kiln_target_name(i), strlen(kiln_target_name(i)));
    for (size_t length; *placeholder >= 'a' && *placeholder <= 'z';
         placeholder += length + (placeholder[length] == '|'))
        add_word(&own, placeholder, length = strcspn(placeholder, "| "));
    return own;
}

static bool takes(const command *own, option which) {
    return (own->required | own->optional | OPTION(HELP)) >> which & 1;
}

/* For the inside of single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

/* ---- bash ---- */

static void print_bash_values(void) {
    for (option i = 0; i < OPTION_COUNT; i++) {
        if (!options[i].value)
            continue;
        const offer own = offer_for(options[i].value);
        printf("    %s%s%s) words='%s' paths=%s ;;\n", options[i].brief ? options[i].brief : "",
               options[i].brief ? " | " : "", options[i].name, own.words,
               own.files     ? "file"
               : own.folders ? "directory"
                             : "''");
    }
}

static void print_bash(void) {
    fputs("# shellcheck shell=bash\n_shaderkiln() {\n"
          "    local current=$2 previous=$3 words='' paths='' flags='' line\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    case ${COMP_WORDS[1]} in\n",
          stdout);
    for (const command *own = commands; own->name; own++) {
        const offer subject = offer_for(own->subject);
        printf("    %s) words='%s' paths=%s flags='", own->name, subject.words,
               subject.files ? "file" : "''");
        for (option i = 0; i < OPTION_COUNT; i++)
            if (takes(own, i))
                printf(" %s", options[i].name);
        puts("' ;;");
    }
    fputs("    esac\n    if ((COMP_CWORD == 1)); then\n"
          "        paths='' flags='--help --version' words='",
          stdout);
    for (const command *own = commands; own->name; own++)
        printf(" %s", own->name);
    puts("'\n    elif ((COMP_CWORD > 2)); then\n        words=''\n"
         "    elif [[ $words ]]; then\n        paths=''\n    fi\n"
         "    [[ $current == -* ]] && words=$flags paths=''\n    case $previous in");
    print_bash_values();
    puts("    esac\n    COMPREPLY=()\n    [[ $paths ]] && compopt -o filenames\n"
         "    while IFS= read -r line; do COMPREPLY+=(\"$line\"); done \\\n"
         "        < <(compgen -W \"$words\" ${paths:+-A \"$paths\"} -- \"$current\")\n"
         "}\ncomplete -F _shaderkiln shaderkiln");
}

/* ---- zsh ---- */

static void print_zsh_option(option which, const char *spelling, const char *joint) {
    const char *value = options[which].value;
    printf(" \\\n        '*%s%s[", spelling, value ? joint : "");
    print_quoted(options[which].help, "[]");
    putchar(']');
    if (value) {
        const offer own = offer_for(value);
        printf(":%s:", value);
        if (*own.words)
            printf("(%s)", own.words);
        fputs(own.files ? "_files" : own.folders ? "_files -/" : "", stdout);
    }
    putchar('\'');
}

static void print_zsh(void) {
    fputs("#compdef shaderkiln\nif ((CURRENT == 2)); then\n    local -a names=(", stdout);
    for (const command *own = commands; own->name; own++) {
        printf("\n        '%s:", own->name);
        print_quoted(own->summary, "");
        putchar('\'');
    }
    puts(")\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\n"
         "case $words[1] in");
    for (const command *own = commands; own->name; own++) {
        const offer subject = offer_for(own->subject);
        printf("%s)\n    _arguments", own->name);
        if (*subject.words)
            printf(" '1:action:(%s)'", subject.words);
        fputs(subject.files ? " '*:file:_files'" : "", stdout);
        for (option i = 0; i < OPTION_COUNT; i++) {
            if (takes(own, i))
                print_zsh_option(i, options[i].name, "=");
            if (takes(own, i) && options[i].brief)
                print_zsh_option(i, options[i].brief, "+");
        }
        puts(" ;;");
    }
    puts("esac");
}

/* ---- fish ---- */

static void print_fish_option(option which) {
    fputs("complete -c shaderkiln -n '__fish_seen_subcommand_from", stdout);
    for (const command *own = commands; own->name; own++)
        if (takes(own, which))
            printf(" %s", own->name);
    printf("' -l %s", options[which].name + 2);
    if (options[which].brief)
        printf(" -s %s", options[which].brief + 1);
    if (options[which].value) {
        const offer own = offer_for(options[which].value);
        if (own.files)
            fputs(" -r -F", stdout);
        else
            printf(" -x -a '%s'", own.folders ? "(__fish_complete_directories)" : own.words);
    }
    fputs(" -d '", stdout);
    print_quoted(options[which].help, "\\");
    puts("'");
}

static void print_fish(void) {
    puts("complete -c shaderkiln -f");
    for (const command *own = commands; own->name; own++) {
        const offer subject = offer_for(own->subject);
        printf("complete -c shaderkiln -n __fish_use_subcommand -a %s -d '", own->name);
        print_quoted(own->summary, "\\");
        printf("'\ncomplete -c shaderkiln -n '__fish_seen_subcommand_from %s' %s -a '%s'\n",
               own->name, subject.files ? "-F" : "-f", subject.words);
    }
    for (option i = 0; i < OPTION_COUNT; i++)
        print_fish_option(i);
}

bool run_completion(call *self) {
    if (!strcmp(self->subject, "bash"))
        print_bash();
    else if (!strcmp(self->subject, "zsh"))
        print_zsh();
    else if (!strcmp(self->subject, "fish"))
        print_fish();
    else
        return wrong_call(self, "'completion' takes bash, zsh or fish, not '", self->subject, "'");
    return true;
}
