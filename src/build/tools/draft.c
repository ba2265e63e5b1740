#include "build/tools/draft.h"

#include "build/base/files.h"
#include "build/report.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"
#define TO_DO "\n# To look into:\n"

/* A folder, which need not exist, as an absolute path with its final slash and without links. */
static const char *absolute_folder(kiln_arena *arena, const char *folder) {
    const char *real = kiln_path_real(arena, *folder ? folder : ".");
    size_t known = strlen(folder); /* the length of the longest start that exists */
    if (!real) {
        known = kiln_path_root(folder);
        real = kiln_path_real(arena, known ? kiln_arena_copy(arena, folder, known) : ".");
        for (const char *end; real && (end = strchr(folder + known, '/'));) {
            const int length = (int)(end - folder - (ptrdiff_t)known) + 1;
            const char *longer = kiln_path_real(
                arena, kiln_arena_print(arena, "%s/%.*s", real, length, folder + known));
            if (!longer)
                break;
            real = longer;
            known += (size_t)length;
        }
    }
    kiln_buffer whole = {0};
    real = real ? real : "/";
    const size_t root = kiln_path_root(real);
    kiln_print(&whole, "%s%s", real, real[root] ? "/" : "");
    for (const char *at = folder + known, *end; (end = strchr(at, '/')); at = end + 1)
        if (!strncmp(at, "../", 3)) {
            while (whole.count > root && whole.items[--whole.count - 1] != '/')
                ;
        } else if (end > at && strncmp(at, "./", 2) != 0) {
            kiln_put(&whole, at, (size_t)(end - at) + 1);
        }
    const char *result = kiln_arena_string(arena, kiln_text(&whole));
    free(whole.items);
    return result;
}

const char *kiln_draft_path(kiln_draft *draft, const char *path) {
    const char *folder = kiln_path_folder(&draft->arena, path);
    kiln_arena scratch = {0};
    const char *to = absolute_folder(&scratch, folder), *from = draft->folder;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *up = "";
    for (from += shared; shared && *from; from++) /* no path leads to another drive */
        up = *from == '/' ? kiln_arena_print(&draft->arena, "../%s", up) : up;
    const char *whole =
        kiln_arena_print(&draft->arena, "%s%s%s", up, to + shared, path + strlen(folder));
    kiln_arena_free(&scratch);
    return *whole ? whole : ".";
}

bool kiln_draft_begin(kiln_draft *draft, const kiln_draft_desc *desc) {
    *draft = (kiln_draft){.desc = desc};
    kiln_arena *arena = &draft->arena;
    draft->folder =
        absolute_folder(arena, kiln_path_folder(arena, desc->manifest ? desc->manifest : ""));
    for (size_t i = 0; i < desc->include_count; i++) {
        const char *folder = kiln_path_join(arena, "", desc->includes[i]);
        KILN_PUSH(draft->includes, kiln_arena_print(arena, "%s/", *folder ? folder : "."));
    }
    const char *at = desc->defines ? desc->defines : "";
    for (size_t length; *(at += strspn(at, " ")); at += length) {
        char *name = kiln_arena_copy(arena, at, length = strcspn(at, " "));
        char *value = strchr(name, '=');
        if (value)
            *value++ = 0;
        if (!kiln_draft_defines(draft, name))
            KILN_PUSH(draft->defines, (kiln_define){.name = name, .value = value ? value : "1"});
    }
    uv_stat_t status;
    return !desc->manifest || desc->replace || kiln_file_stat(desc->manifest, &status) ||
           KILN_FAIL(&draft->error, KILN_ERROR_ARGUMENT,
                     "%s exists already; choose another name, or replace it with --force",
                     desc->manifest);
}

void kiln_draft_source(kiln_draft *draft, const char *file, uint32_t line) {
    KILN_PUSH(draft->origins,
              (kiln_draft_origin){draft->text.count, kiln_arena_string(&draft->arena, file), line});
}

static void reject_draft(kiln_draft *draft, size_t offset, const char *why) {
    const char *message =
        kiln_arena_print(&draft->arena, "the draft would not be a manifest: %s", why);
    size_t at = draft->origins.count;
    while (at && draft->origins.items[at - 1].offset > offset)
        at--;
    if (at)
        kiln_draft_say(draft, KILN_SEVERITY_ERROR, draft->origins.items[at - 1].file,
                       draft->origins.items[at - 1].line, "%s", message);
    else
        kiln_error_set(&draft->error, KILN_ERROR_MANIFEST, "%s", message);
}

bool kiln_draft_goes_on(kiln_draft *draft) {
    if (!draft->error.code &&
        draft->text.count + draft->warnings.count > KILN_MAX_MANIFEST_SIZE - sizeof TO_DO)
        reject_draft(draft, draft->text.count, "it is over 16 MiB");
    return !draft->error.code;
}

static void keep_first_error(void *user, const kiln_diagnostic *diagnostic) {
    kiln_draft *draft = user;
    if (diagnostic->severity != KILN_SEVERITY_ERROR || draft->error.code)
        return;
    const char *line = kiln_text(&draft->text);
    for (uint32_t i = 1; i < diagnostic->line && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    const size_t length = strcspn(line, "\n");
    reject_draft(draft, (size_t)(line - draft->text.items),
                 kiln_arena_print(&draft->arena, "%s\n  in the line: %.*s", diagnostic->message,
                                  (int)(length < 200 ? length : 200), line));
}

bool kiln_draft_end(kiln_draft *draft, kiln_bytes *text, kiln_error *error) {
    const char *path = draft->desc->manifest;
    if (kiln_draft_goes_on(draft) && draft->warnings.count)
        kiln_print(&draft->text, TO_DO "%s", kiln_text(&draft->warnings));
    if (!draft->error.code)
        kiln_manifest_close(
            kiln_manifest_load("", &draft->text, &(kiln_reporter){keep_first_error, draft}, NULL));
    const bool good =
        !draft->error.code &&
        (!path || kiln_bytes_write(path, draft->text.items, draft->text.count, &draft->error));
    if (good)
        *text = (kiln_bytes){kiln_text(&draft->text), draft->text.count};
    else
        free(draft->text.items);
    if (!good && error)
        *error = draft->error;
    free(draft->warnings.items);
    free(draft->defines.items);
    free(draft->includes.items);
    free(draft->origins.items);
    free(draft->last_suffixes.items);
    kiln_map_free(&draft->said);
    kiln_map_free(&draft->shader_names);
    kiln_arena_free(&draft->arena);
    return good;
}

static bool is_new(kiln_map *map, const char *text) {
    const size_t before = map->count;
    kiln_map_add(map, kiln_string_key(text), 0);
    return map->count > before;
}

bool kiln_draft_say(kiln_draft *draft, kiln_severity severity, const char *file, uint32_t line,
                    const char *format, ...) {
    kiln_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = kiln_arena_vprint(&arena, format, arguments);
    va_end(arguments);
    const char *name = file + strlen(kiln_path_folder(&arena, file));
    const char *place = line ? kiln_arena_print(&arena, "%s:%u", name, line) : name;
    if (is_new(&draft->said, kiln_arena_print(&arena, "%s:%u: %s", file, line, message))) {
        kiln_report(&draft->desc->reporter,
                    &(kiln_diagnostic){severity, file, line, 0, message, ""}, KILN_ERROR_MANIFEST,
                    &draft->error);
        kiln_print(&draft->warnings, "# %s: %s\n", kiln_draft_remark(draft, place),
                   kiln_draft_remark(draft, message));
    }
    kiln_arena_free(&arena);
    return false;
}

bool kiln_draft_defines(const kiln_draft *draft, const char *name) {
    for (size_t i = 0; i < draft->defines.count; i++)
        if (!strcmp(draft->defines.items[i].name, name))
            return true;
    return false;
}

bool kiln_draft_claim(kiln_draft *draft, const char *name) {
    const size_t fresh = draft->last_suffixes.count;
    if (kiln_map_add(&draft->shader_names, kiln_string_key(name), fresh) != fresh)
        return false;
    KILN_PUSH(draft->last_suffixes, 1);
    return true;
}

const char *kiln_draft_unique(kiln_draft *draft, const char *name) {
    const uint32_t at = kiln_map_get(&draft->shader_names, kiln_string_key(name));
    const char *unique = name;
    while (!kiln_draft_claim(draft, unique))
        unique = kiln_arena_print(&draft->arena, "%s_%u", name, ++draft->last_suffixes.items[at]);
    return unique;
}

static bool is_plain(const char *text) {
    static const char *const special[] = {"null", "Null", "NULL", "."};
    for (size_t i = 0; i < KILN_COUNT_OF(special); i++)
        if (!strcmp(text, special[i]))
            return false;
    const bool starts_well = *text == '-' ? strspn(text + 1, DIGITS) > 0 : *text != 0;
    return starts_well && !text[strspn(text, LETTERS DIGITS "./-")];
}

const char *kiln_draft_scalar(kiln_draft *draft, const char *text) {
    /* YAML takes these three for line breaks. */
    static const char *const breaks[][2] = {
        {"\xc2\x85", "\\N"}, {"\xe2\x80\xa8", "\\L"}, {"\xe2\x80\xa9", "\\P"}};
    if (is_plain(text))
        return text;
    kiln_buffer out = {0};
    while (*text) {
        size_t i = 0;
        while (i < KILN_COUNT_OF(breaks) && strncmp(text, breaks[i][0], strlen(breaks[i][0])) != 0)
            i++;
        const unsigned char letter = (unsigned char)*text;
        if (i < KILN_COUNT_OF(breaks))
            kiln_put_text(&out, breaks[i][1]);
        else if (letter < ' ' || letter == 127)
            kiln_print(&out, "\\x%02x", letter);
        else
            kiln_print(&out, "%s%c", strchr("\"\\", letter) ? "\\" : "", letter);
        text += i < KILN_COUNT_OF(breaks) ? strlen(breaks[i][0]) : 1;
    }
    const char *quoted = kiln_arena_print(&draft->arena, "\"%s\"", kiln_text(&out));
    free(out.items);
    return quoted;
}

const char *kiln_draft_remark(kiln_draft *draft, const char *text) {
    char *remark = kiln_arena_copy(&draft->arena, text, strlen(text));
    for (char *at = remark; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = '?';
    return remark;
}

void kiln_draft_list(kiln_draft *draft, const char *const *items, size_t count) {
    kiln_put_text(&draft->text, "[");
    for (size_t i = 0; i < count; i++)
        kiln_print(&draft->text, "%s%s", i ? ", " : "", kiln_draft_scalar(draft, items[i]));
    kiln_put_text(&draft->text, "]");
}

void kiln_draft_stage(kiln_draft *draft, kiln_stage stage, const char *path, const char *entry) {
    const char *file = kiln_draft_scalar(draft, kiln_draft_path(draft, path));
    kiln_print(&draft->text, "      %s: ", kiln_stage_name(stage));
    if (entry)
        kiln_print(&draft->text, "{file: %s, entry: %s}\n", file, kiln_draft_scalar(draft, entry));
    else
        kiln_print(&draft->text, "%s\n", file);
}

void kiln_draft_settings(kiln_draft *draft) {
    kiln_buffer *out = &draft->text;
    if (draft->includes.count) {
        const char **folders = kiln_arena_new(&draft->arena, draft->includes.count, sizeof(char *));
        for (size_t i = 0; i < draft->includes.count; i++)
            folders[i] = kiln_draft_path(draft, draft->includes.items[i]);
        kiln_put_text(out, "include: ");
        kiln_draft_list(draft, folders, draft->includes.count);
        kiln_put_text(out, "\n");
    }
    kiln_put_text(out, draft->defines.count ? "defines:\n" : "");
    for (size_t i = 0; i < draft->defines.count; i++)
        kiln_print(out, "  %s: %s\n", kiln_draft_scalar(draft, draft->defines.items[i].name),
                   kiln_draft_scalar(draft, draft->defines.items[i].value));
    kiln_put_text(out, "shaders:\n");
}
