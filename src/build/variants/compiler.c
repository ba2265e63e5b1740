#include "build/variants/compiler.h"

#include "build/base/files.h"
#include "build/expand/lexer.h"
#include "core/suggest.h"

enum {
    PRESET,
    PROGRAM,
    ARGUMENTS,
    COMMAND,
    SHADER_MODEL,
    TIMEOUT,
    EXPAND,
    KEY_COUNT
};

static const char *const compiler_keys[KEY_COUNT] = {
    "preset", "program", "arguments", "command", "shader_model", "timeout", "expand"};

static const char *const preset_names[] = {"dxc", "slang", "glslc", "builtin"};

/* DXC writes either a module or a depfile, never both in one run. */
static const kiln_external presets[] = {
    {.command = (const char *const[]){"dxc", "-spirv", "-T", "{profile}", "-E", "{entry}",
                                      "-fspv-target-env=vulkan{vulkan}", "{defines}", "{includes}",
                                      "{input}", "-Fo", "{output}", NULL},
     .dependencies = (const char *const[]){"-MD", "-MF", "{depfile}", NULL},
     .version_flag = "--version"},
    {.command = (const char *const[]){"slangc", "{defines}", "{includes}", "{input}", "-target",
                                      "spirv", "-entry", "{entry}", "-stage", "{hlsl_stage}",
                                      "-fvk-use-entrypoint-name", "-depfile", "{depfile}", "-o",
                                      "{output}", NULL},
     .version_flag = "-version"},
    {.command = (const char *const[]){"glslc", "-fshader-stage={stage}", "-fentry-point={entry}",
                                      "--target-env=vulkan{vulkan}", "{defines}", "{includes}",
                                      "-MD", "-MF", "{depfile}", "{input}", "-o", "{output}", NULL},
     .version_flag = "--version"}};

static bool add_words(kiln_document *document, const yaml_node_t *node, const char *what,
                      kiln_strings *words) {
    kiln_items list;
    if (node && node->type != YAML_SEQUENCE_NODE)
        return KILN_REJECT(
            document->manifest, kiln_node_place(node),
            "%s must be a list with one item for each argument, as no shell splits it", what);
    if (!kiln_document_list(document, node, what, &list))
        return false;
    for (uint32_t i = 0; i < list.count; i++) {
        const char *word;
        if (!kiln_document_text(document, list.items[i].value, "an argument", &word))
            return false;
        KILN_PUSH(*words, word);
    }
    return true;
}

static bool mentions(const kiln_strings *words, const char *placeholder) {
    for (size_t i = 0; i < words->count; i++)
        if (strstr(words->items[i], placeholder))
            return true;
    return false;
}

static bool read_command(kiln_document *document, const yaml_node_t *const *fields,
                         kiln_external *compiler) {
    kiln_strings words = {0};
    for (const char *const *word = compiler->command; word && *word; word++)
        KILN_PUSH(words, *word);
    bool good = add_words(document, fields[COMMAND], "'command'", &words) &&
                add_words(document, fields[ARGUMENTS], "'arguments'", &words);
    if (good && (!words.count || !mentions(&words, "{input}") || !mentions(&words, "{output}")))
        good = KILN_REJECT(document->manifest, compiler->place,
                           "the command must name a program, \"{input}\" and \"{output}\"");
    if (good && fields[PROGRAM])
        good = kiln_document_text(document, fields[PROGRAM], "'program'", &words.items[0]);
    KILN_PUSH(words, NULL);
    compiler->command =
        kiln_arena_copy(&document->manifest->arena, words.items, words.count * sizeof *words.items);
    free(words.items);
    return good;
}

static bool read_details(kiln_document *document, const yaml_node_t *const *fields,
                         kiln_external *compiler) {
    const char *text;
    if (fields[SHADER_MODEL] && !kiln_document_text(document, fields[SHADER_MODEL],
                                                    "'shader_model'", &compiler->shader_model))
        return false;
    if (fields[TIMEOUT] && !kiln_document_text(document, fields[TIMEOUT], "'timeout'", &text))
        return false;
    if (fields[TIMEOUT] && (!kiln_parse_integer(text, &compiler->timeout) || !compiler->timeout))
        return KILN_REJECT(document->manifest, kiln_node_place(fields[TIMEOUT]),
                           "'timeout' must be a whole number of seconds");
    return kiln_document_flag(document, fields[EXPAND], "'expand'", &compiler->expand);
}

bool kiln_compiler_read(kiln_document *document, const yaml_node_t *node,
                        kiln_external **compiler) {
    kiln_manifest *manifest = document->manifest;
    const yaml_node_t *fields[KEY_COUNT] = {0};
    if (node->type != YAML_MAPPING_NODE)
        fields[node->type == YAML_SEQUENCE_NODE ? COMMAND : PRESET] = node;
    else if (!kiln_document_fields(document, node, "'compiler'", compiler_keys, KEY_COUNT, fields))
        return false;
    if (!fields[PRESET] == !fields[COMMAND])
        return KILN_REJECT(manifest, kiln_node_place(node),
                           "give either a 'preset' or a 'command'");
    uint32_t preset = 0;
    if (fields[PRESET] && !kiln_document_choice(document, fields[PRESET], "compiler", preset_names,
                                                KILN_COUNT_OF(preset_names), &preset))
        return false;
    *compiler = NULL;
    if (preset == KILN_COUNT_OF(presets))
        return true;
    kiln_external own = fields[PRESET] ? presets[preset] : (kiln_external){0};
    own.folder = kiln_path_folder(&manifest->arena, manifest->path);
    own.timeout = 120;
    own.expand = true;
    own.place = kiln_node_place(node);
    if (!read_command(document, fields, &own) || !read_details(document, fields, &own))
        return false;
    *compiler = kiln_arena_copy(&manifest->arena, &own, sizeof own);
    return true;
}

const char *kiln_external_path(const kiln_external *compiler, const char *path, kiln_arena *arena) {
    const size_t length = strlen(compiler->folder);
    const bool inside = length ? !strncmp(path, compiler->folder, length) : !kiln_path_root(path);
    return inside ? kiln_arena_print(arena, "./%s", path + length) : path;
}
