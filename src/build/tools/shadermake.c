#include "build/tools/shadermake.h"

#include "build/base/files.h"
#include "core/suggest.h"
#include "pack/variant.h"

enum {
    MAX_CONFIG_SIZE = 16 << 20,
    MAX_LINE = 8192,
    MAX_ROWS = 20000
};

#define DIGITS "0123456789"

typedef enum setting {
    PROFILE,
    ENTRY,
    DEFINE,
    OUTPUT,
    LEVEL,
    SUFFIX,
    MODEL,
    ARGUMENTS,
    SPIRV_ARGUMENTS,
    SPIRV_COMPILER,
    UNSHIFTED,
    FIRST_FOREIGN, /* from here on, for platforms other than SPIR-V */
    SETTING_COUNT = FIRST_FOREIGN + 3
} setting;

static const char letters[] = "TEDoOsmX";
static const char *const long_names[SETTING_COUNT] = {"profile",
                                                      "entryPoint",
                                                      "define",
                                                      "output",
                                                      "optimization",
                                                      "outputSuffix",
                                                      "shaderModel",
                                                      "compilerOptions",
                                                      "compilerOptionsSPIRV",
                                                      "compilerSPIRV",
                                                      "noRegShifts",
                                                      "compilerOptionsDXIL",
                                                      "compilerDXIL",
                                                      "metalShaderConverterOptions"};

typedef struct block {
    uint32_t line;
    const char *macro; /* of an #ifdef */
    bool outer, taken, had_else;
} block;

typedef struct reader {
    kiln_draft *draft;
    kiln_arena *arena;
    const char *path, *sources;
    uint32_t line, expansions;
    size_t expanded_bytes;
    kiln_config_rows *rows;
    KILN_LIST(block) blocks;
    kiln_strings words;
    KILN_LIST(kiln_config_macro) macros;
    kiln_map macro_index;
    kiln_buffer arguments;
} reader;

#define REJECT(self, ...)                                                                          \
    (kiln_draft_say((self)->draft, KILN_SEVERITY_ERROR, (self)->path, (self)->line, __VA_ARGS__),  \
     false)
#define WARN(self, ...)                                                                            \
    kiln_draft_say((self)->draft, KILN_SEVERITY_WARNING, (self)->path, (self)->line, __VA_ARGS__)

static size_t name_length(const char *text) {
    size_t length = 0;
    while (kiln_is_word_letter(text[length]) && (unsigned char)text[length] < 128)
        length++;
    return length;
}

/* The length of the name or number that starts the text, or 0. */
static size_t plain_length(const char *text) {
    const size_t digits = strspn(text + (*text == '-'), DIGITS);
    if (*text == '-')
        return digits ? digits + 1 : 0;
    const size_t length = name_length(text);
    return digits && text[length] == '.' ? length + 1 + name_length(text + length + 1) : length;
}

/* The number of values, if the text is one word "{a,b,c}" of plain values; else 0. */
static uint32_t count_listed(const char *text) {
    uint32_t count = 0;
    for (size_t length; *text == (count ? ',' : '{'); text += length + 1, count++)
        if (!(length = plain_length(text + 1)) || length > KILN_MAX_NAME)
            return 0;
    return text[0] == '}' && (!text[1] || text[1] == ' ') ? count : 0;
}

static bool add_macro(reader *self, const char *word) {
    const size_t length = name_length(word);
    if (!length || strchr(DIGITS, *word) || (word[length] && word[length] != '='))
        return REJECT(self, "-D needs NAME or NAME=VALUE, not '%s'", word);
    const char *value = word[length] ? word + length + 1 : "1";
    const uint32_t listed = count_listed(value);
    kiln_config_macro macro = {
        .name = kiln_arena_copy(self->arena, word, length),
        .values = kiln_arena_new(self->arena, listed + 1, sizeof *macro.values),
        .value_count = listed ? listed : 1,
        .plain =
            listed || (*value && !value[plain_length(value)] && strlen(value) <= KILN_MAX_NAME)};
    macro.values[0] = value;
    for (uint32_t i = 0; i < listed; value += strlen(macro.values[i++]) + 1)
        macro.values[i] = kiln_arena_copy(self->arena, value + 1, plain_length(value + 1));
    if (kiln_draft_defines(self->draft, macro.name)) {
        WARN(self, "%s is defined for all shaders, which overrides its values here", macro.name);
        return true;
    }
    const uint32_t at =
        kiln_map_add(&self->macro_index, kiln_string_key(macro.name), self->macros.count);
    if (at == self->macros.count)
        KILN_PUSH(self->macros, macro);
    self->macros.items[at] = macro;
    return true;
}

static bool split_words(reader *self, const char *line) {
    char *out = kiln_arena_new(self->arena, strlen(line) + 1, 1);
    bool quoted = false;
    self->words.count = 0;
    for (char *word = out;; line++) {
        quoted ^= *line == '"';
        if (*line && *line != '"' && (*line != ' ' || quoted)) {
            *out++ = *line;
        } else if (*line != '"' && out > word) {
            KILN_PUSH(self->words, word);
            word = ++out;
        }
        if (!*line)
            return !quoted || REJECT(self, "a '\"' is never closed");
    }
}

/* Also gives the value where it is attached, as in "-O3" and "--profile=ps". */
static bool find_setting(reader *self, const char *word, setting *found, const char **value) {
    if (word[0] != '-' || !word[1])
        return REJECT(self, "unexpected '%s'; a path with spaces needs quotes", word);
    if (word[1] != '-') {
        const char *letter = strchr(letters, word[1]);
        *found = letter ? (setting)(letter - letters) : SETTING_COUNT;
        *value = word[2] ? word + 2 : NULL;
        return letter || REJECT(self, "unknown option '%s'", word);
    }
    const size_t length = strcspn(word, "=");
    uint32_t index = 0;
    kiln_error error;
    const bool known = kiln_find_name(long_names, SETTING_COUNT,
                                      kiln_arena_copy(self->arena, word + 2, length - 2), "option",
                                      &index, &error);
    *found = (setting)index;
    *value = word[length] ? word + length + 1 : *found == UNSHIFTED ? "" : NULL;
    return known || REJECT(self, "%s", error.message);
}

static bool read_settings(reader *self, const char **settings) {
    self->macros.count = self->arguments.count = 0;
    kiln_map_free(&self->macro_index);
    for (size_t i = 1; i < self->words.count; i++) {
        const char *word = self->words.items[i], *value;
        setting found;
        if (!find_setting(self, word, &found, &value))
            return false;
        if (!value && ++i == self->words.count)
            return REJECT(self, "'%s' needs a value", word);
        value = value ? value : self->words.items[i];
        if (found == DEFINE && !add_macro(self, value))
            return false;
        if (found >= FIRST_FOREIGN)
            WARN(self, "--%s is left out, since packs hold SPIR-V", long_names[found]);
        if (found == ARGUMENTS || found == SPIRV_ARGUMENTS)
            kiln_print(&self->arguments, "%s%s", self->arguments.count ? " " : "", value);
        else
            settings[found] = value;
    }
    return true;
}

static const char *output_name(reader *self, const char *source, const char *const *settings) {
    while (*source == '/' || !strncmp(source, "../", 3))
        source = strchr(source, '/') + 1;
    const char *folder = kiln_path_folder(self->arena, source), *file = source + strlen(folder);
    const char *last_dot = strrchr(file, '.');
    const size_t stem = strcspn(file, "."), end = last_dot ? (size_t)(last_dot - file) : stem;
    if (settings[OUTPUT]) {
        const size_t length = strlen(folder = kiln_path_join(self->arena, "", settings[OUTPUT]));
        if (length && folder[length - 1] != '/')
            folder = kiln_arena_print(self->arena, "%s/", folder);
    }
    const bool named = strcmp(settings[ENTRY], "main") != 0;
    return kiln_arena_print(self->arena, "%s%.*s%s%s%s%.*s", folder, (int)stem, file,
                            settings[SUFFIX], named ? "_" : "", named ? settings[ENTRY] : "",
                            (int)(end - stem), file + stem);
}

static bool check_settings(reader *self, const char *const *settings) {
    const char *model = settings[MODEL], *level = settings[LEVEL], *entry = settings[ENTRY];
    const char *compiler = settings[SPIRV_COMPILER];
    if (!settings[PROFILE])
        return REJECT(self, "the line has no profile; add one, as in -T ps");
    if (strspn(model, DIGITS) != 1 || model[1] != '_' || strspn(model + 2, DIGITS) != 1 || model[3])
        return REJECT(self, "-m needs a shader model such as 6_5, not '%s'", model);
    if (!*level || level[strspn(level, DIGITS)])
        return REJECT(self, "-O needs a level from 0 to 3, not '%s'", level);
    if (!*entry || entry[name_length(entry)] || strchr(DIGITS, *entry))
        return REJECT(self, "'%s' cannot name a function", entry);
    if (compiler && strcasecmp(compiler, "dxc") != 0 && strcasecmp(compiler, "slang") != 0)
        return REJECT(self, "--compilerSPIRV needs DXC or SLANG, not '%s'", compiler);
    return true;
}

static bool add_row(reader *self, const char *line) {
    static const char *const profiles[] = {"vs", "hs", "ds", "gs", "as", "ms", "ps", "cs", "lib"};
    const char *settings[SETTING_COUNT] = {
        [ENTRY] = "main", [LEVEL] = "3", [SUFFIX] = "", [MODEL] = KILN_SHADERMAKE_MODEL};
    uint32_t stage; /* the profiles are in the order of kiln_stage */
    kiln_error error;
    if (!split_words(self, line))
        return false;
    if (!self->words.count || self->words.items[0][0] == '-')
        return REJECT(self, "the line must start with a shader's path");
    if (!read_settings(self, settings) || !check_settings(self, settings))
        return false;
    if (!kiln_find_name(profiles, KILN_COUNT_OF(profiles), settings[PROFILE], "profile", &stage,
                        &error))
        return REJECT(self, "%s", error.message);
    const char *file = kiln_path_join(self->arena, "", self->words.items[0]);
    if (stage > KILN_STAGE_COMPUTE) {
        WARN(self, "%s is left out: it is a library, so list its entry points as stages", file);
        return true;
    }
    const char *compiler = settings[SPIRV_COMPILER], *dot = strrchr(file, '.');
    const unsigned long level = strtoul(settings[LEVEL], NULL, 10);
    const kiln_config_row row = {
        .line = self->line,
        .name = output_name(self, file, settings),
        .source = kiln_path_join(self->arena, self->sources, file),
        .profile = profiles[stage],
        .entry = settings[ENTRY],
        .model = settings[MODEL],
        .arguments = kiln_arena_string(self->arena, kiln_text(&self->arguments)),
        .stage = (kiln_stage)stage,
        .level = level < 3 ? (uint32_t)level : 3,
        .slang = compiler ? !strcasecmp(compiler, "slang") : dot && !strcasecmp(dot, ".slang"),
        .shifted = !settings[UNSHIFTED],
        .macros = kiln_arena_copy(self->arena, self->macros.items,
                                  self->macros.count * sizeof *self->macros.items),
        .macro_count = (uint32_t)self->macros.count};
    if (kiln_file_stat(row.source, &(uv_stat_t){0}))
        WARN(self, "cannot find %s; if it is in another folder, name that with --source-dir", file);
    KILN_PUSH(*self->rows, row);
    return true;
}

/* Whether the brace starts the whole value of a -D, and lists only plain values. */
static bool lists_values(const char *line, const char *brace) {
    const char *word = brace;
    while (word > line && word[-1] != ' ')
        word--;
    const size_t before = (size_t)(word - line);
    if (!strncmp(word, "-D", 2))
        word += 2;
    else if (!(before > 4 && !strncmp(word - 4, " -D ", 4)) &&
             !(before > 10 && !strncmp(word - 10, " --define ", 10)))
        return false;
    return word + name_length(word) + 1 == brace && brace[-1] == '=' && count_listed(brace);
}

static bool has_room(const reader *self) {
    return self->expansions <= MAX_ROWS && self->expanded_bytes <= MAX_CONFIG_SIZE;
}

static bool spend(reader *self, uint32_t lines, size_t bytes) {
    self->expansions += lines;
    self->expanded_bytes += bytes;
    return has_room(self) ||
           REJECT(self,
                  "the config grows past %d lines or 16 MiB; only braces as in -D A={0,1} are "
                  "free of this limit",
                  MAX_ROWS);
}

/* Lists of values are left alone, so a line of forty switches is one row and not 2^40. */
static bool expand_braces(reader *self, const char *line) {
    const char *open = strchr(line, '{');
    while (open && lists_values(line, open))
        open = strchr(open + 1, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (!spend(self, !close, strlen(line)))
        return false;
    if (!open)
        return add_row(self, line);
    if (!close)
        return REJECT(self, "a '{' is never closed");
    kiln_buffer text = {0};
    bool good = true;
    for (size_t length = 0, at = 1; good && open + at <= close; at += length + 1) {
        length = strcspn(open + at, ",}");
        text.count = 0;
        kiln_print(&text, "%.*s%.*s%s", (int)(open - line), line, (int)length, open + at,
                   close + 1);
        good = expand_braces(self, kiln_text(&text));
    }
    free(text.items);
    return good;
}

static bool is_active(const reader *self) {
    return !self->blocks.count || (KILN_LAST(self->blocks).outer && KILN_LAST(self->blocks).taken);
}

static bool follow_directive(reader *self, const char *line) {
    line += 1 + (line[1] == ' ');
    block fresh = {.line = self->line, .outer = is_active(self), .taken = !strcmp(line, "if 1")};
    if (!strncmp(line, "ifdef ", 6) && !line[6 + name_length(line + 6)]) {
        fresh.macro = kiln_arena_string(self->arena, line + 6);
        fresh.taken =
            !strcmp(fresh.macro, "__spirv__") || kiln_draft_defines(self->draft, line + 6);
    }
    if (fresh.macro || fresh.taken || !strcmp(line, "if 0")) {
        if (fresh.macro && fresh.outer && !fresh.taken && spend(self, 1, 0))
            WARN(self, "the lines under #ifdef %s are left out; import with -D %s to have them",
                 fresh.macro, fresh.macro);
        KILN_PUSH(self->blocks, fresh);
        return true;
    }
    const bool ends = !strcmp(line, "endif");
    if (!ends && strcmp(line, "else") != 0)
        return REJECT(self,
                      "ShaderMake knows #ifdef NAME, #if 0, #if 1, #else and #endif, but not "
                      "#%s",
                      line);
    if (!self->blocks.count || (!ends && KILN_LAST(self->blocks).had_else))
        return REJECT(self, "#%s has no #if", line);
    KILN_LAST(self->blocks).taken ^= true;
    KILN_LAST(self->blocks).had_else = true;
    self->blocks.count -= ends;
    return true;
}

/* Copies a line without its comment and with single spaces. Returns where the next one starts. */
static const char *tidy_line(const char *text, kiln_buffer *line) {
    const char *end = text + strcspn(text, "\r\n");
    bool quoted = false, gap = false;
    line->count = 0;
    for (; text < end && (quoted || (line->count && !gap) || strncmp(text, "//", 2) != 0); text++) {
        const bool space = *text == ' ' || *text == '\t';
        if (!space && gap && line->count)
            KILN_PUSH(*line, ' ');
        if (!space)
            KILN_PUSH(*line, *text);
        quoted ^= *text == '"';
        gap = space;
    }
    return end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != 0);
}

static void read_lines(reader *self, const char *text) {
    kiln_buffer line = {0};
    bool in_step = true; /* after a wrong directive, which lines count is unknown */
    for (text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3; *text && in_step && has_room(self);) {
        text = tidy_line(text, &line);
        self->line++;
        if (line.count > MAX_LINE)
            in_step = REJECT(self, "the line is longer than %d bytes", MAX_LINE);
        else if (*kiln_text(&line) == '#')
            in_step = follow_directive(self, line.items);
        else if (line.count && is_active(self))
            expand_braces(self, line.items);
    }
    free(line.items);
    if (!self->draft->error.code && self->blocks.count) {
        self->line = KILN_LAST(self->blocks).line;
        WARN(self, "this #if has no #endif, so it lasts to the end of the file");
    }
}

void kiln_config_read(kiln_draft *draft, const char *path, kiln_config_rows *rows) {
    reader self = {.draft = draft, .arena = &draft->arena, .path = path, .rows = rows};
    self.sources = draft->desc->sources && *draft->desc->sources
                       ? kiln_arena_print(self.arena, "%s/", draft->desc->sources)
                       : kiln_path_folder(self.arena, path);
    kiln_buffer text = {0};
    const int result = kiln_file_read(path, MAX_CONFIG_SIZE, &text);
    if (result)
        kiln_error_set(&draft->error, KILN_ERROR_ARGUMENT, "cannot read %s: %s", path,
                       result == UV_EFBIG ? "it is over 16 MiB" : uv_strerror(result));
    else if (strlen(kiln_text(&text)) != text.count)
        kiln_draft_say(draft, KILN_SEVERITY_ERROR, path, 1,
                       "the file holds zero bytes, as UTF-16 does; save it as UTF-8");
    else
        read_lines(&self, text.items);
    if (!draft->error.code && !rows->count)
        kiln_draft_say(draft, KILN_SEVERITY_ERROR, path, 0, "it lists no shader to carry over");
    free(text.items);
    free(self.blocks.items);
    free(self.words.items);
    free(self.macros.items);
    free(self.arguments.items);
    kiln_map_free(&self.macro_index);
}
