/* SPIR-V to GLSL ES, through SPIRV-Cross, and checked by glslang as an ES driver would see it. */
#include "build/compile/glsl.h"

#include "build/compile/khronos.h"

#include <inttypes.h>
#include <spirv_cross_c.h>

/* Until it is chosen, the text holds an automatic slot as this plus the variable's index. */
#define PLACEHOLDER 1000000u
#define VARYING "kiln_varying_"

typedef struct translator {
    const kiln_task *task;
    kiln_artifact *artifact;
    spvc_compiler compiler;
} translator;

static bool is_varying(const translator *self, const kiln_variable *variable) {
    return variable->kind ==
           (self->task->stage == KILN_STAGE_VERTEX ? KILN_VARIABLE_OUTPUT : KILN_VARIABLE_INPUT);
}

/* OpenGL ES links stages by name and whole type, where Vulkan goes by location. */
static void name_varying(const translator *self, kiln_declared *declared, uint32_t slot) {
    kiln_arena *arena = &self->artifact->arena;
    const kiln_variable *variable = &declared->variable;
    spvc_compiler_set_name(self->compiler, declared->id,
                           kiln_arena_print(arena, VARYING "%u", slot));
    const bool flat = spvc_compiler_has_decoration(self->compiler, declared->id, SpvDecorationFlat);
    kiln_buffer signature = {0};
    for (uint32_t i = 0; i < variable->count; i++)
        kiln_print(&signature, "%s%s%s%.0u;", flat ? "flat " : "", variable->type,
                   i ? " from its location " : "", i);
    declared->signature = kiln_arena_string(arena, kiln_text(&signature));
    free(signature.items);
}

/* Two stages may share a uniform's name only if they declare it alike, down to its precision. */
static const char *uniform_signature(const translator *self, const kiln_declared *declared,
                                     spvc_type_id type) {
    const kiln_variable *variable = &declared->variable;
    const SpvDecoration relaxed = SpvDecorationRelaxedPrecision;
    kiln_buffer shape = {0};
    kiln_print(&shape, "%s %u %u %u %d", variable->type, variable->count, variable->set,
               declared->flags & KILN_AUTOMATIC ? 0 : variable->slot,
               spvc_compiler_has_decoration(self->compiler, declared->id, relaxed));
    const spvc_type handle = spvc_compiler_get_type_handle(self->compiler, type);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(handle); i++)
        kiln_put_varint(&shape,
                        spvc_compiler_has_member_decoration(self->compiler, type, i, relaxed));
    for (const kiln_member *member = variable->members;
         member < variable->members + variable->member_count; member++)
        kiln_print(&shape, "%s %s %u %u;", member->name, member->type, member->offset,
                   member->count);
    const uint64_t hash = kiln_hash64(shape.items, shape.count);
    free(shape.items);
    return kiln_arena_print(&self->artifact->arena, "%016" PRIx64, hash);
}

/* ES can only bind storage buffers and images in the text, and it has no sets. */
static void keep_binding(const translator *self, const kiln_declared *declared, uint32_t slot) {
    kiln_artifact *artifact = self->artifact;
    spvc_compiler_set_decoration(self->compiler, declared->id, SpvDecorationBinding, slot);
    for (const kiln_declared *other = artifact->variables.items; other < declared; other++)
        if (other->flags & KILN_PRESENT && other->variable.kind == declared->variable.kind &&
            other->variable.set != declared->variable.set &&
            (other->variable.slot == declared->variable.slot ||
             (other->flags | declared->flags) & KILN_AUTOMATIC))
            kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0,
                              "OpenGL ES has no sets, so give '%s' and '%s' different bindings",
                              other->variable.name, declared->variable.name);
}

static void prepare_variable(const translator *self, kiln_declared *declared) {
    kiln_artifact *artifact = self->artifact;
    const kiln_variable *variable = &declared->variable;
    const char *stage = kiln_stage_name(self->task->stage);
    const uint32_t slot = declared->flags & KILN_AUTOMATIC
                              ? PLACEHOLDER + (uint32_t)(declared - artifact->variables.items)
                              : variable->slot;
    if (variable->kind >= KILN_VARIABLE_UNIFORM_BUFFER)
        declared->signature = uniform_signature(self, declared, declared->type_id);
    switch (variable->kind) {
    case KILN_VARIABLE_INPUT:
    case KILN_VARIABLE_OUTPUT:
        spvc_compiler_set_decoration(self->compiler, declared->id, SpvDecorationLocation, slot);
        if (is_varying(self, variable))
            name_varying(self, declared, slot);
        break;
    case KILN_VARIABLE_PUSH_CONSTANTS:
        spvc_compiler_set_name(self->compiler, declared->id,
                               kiln_arena_print(&artifact->arena, "kiln_%s_constants", stage));
        break;
    case KILN_VARIABLE_STORAGE_BUFFER:
    case KILN_VARIABLE_STORAGE_TEXTURE:
    case KILN_VARIABLE_STORAGE_TEXEL_BUFFER:
        keep_binding(self, declared, slot);
        break;
    case KILN_VARIABLE_UNIFORM_BUFFER:
    case KILN_VARIABLE_COMBINED_SAMPLER:
    case KILN_VARIABLE_UNIFORM_TEXEL_BUFFER:
        if (!strcmp(variable->name, KILN_LOOSE_UNIFORMS))
            spvc_compiler_set_name(self->compiler, declared->type_id,
                                   kiln_arena_print(&artifact->arena, "kiln_%s_uniforms", stage));
        spvc_compiler_unset_decoration(self->compiler, declared->id, SpvDecorationBinding);
        break;
    case KILN_VARIABLE_CONSTANT:
        break;
    default:
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0,
                          "OpenGL ES has no %s like '%s'; use a combined sampler such as sampler2D",
                          kiln_variable_kind_name(variable->kind), variable->name);
    }
}

/* SPIRV-Cross renames what ES reserves, so ask it for the names that the text really has. */
static void take_name(const translator *self, kiln_declared *declared) {
    kiln_variable *variable = &declared->variable;
    if (variable->kind != KILN_VARIABLE_PUSH_CONSTANTS &&
        variable->kind < KILN_VARIABLE_UNIFORM_BUFFER)
        return;
    const bool block = variable->kind != KILN_VARIABLE_PUSH_CONSTANTS && variable->member_count;
    variable->name = kiln_arena_string(
        &self->artifact->arena,
        block ? spvc_compiler_get_remapped_declared_block_name(self->compiler, declared->id)
              : spvc_compiler_get_name(self->compiler, declared->id));
    variable->type = block ? variable->name : variable->type;
}

static bool set_options(const translator *self) {
    const unsigned settings[][2] = {
        {SPVC_COMPILER_OPTION_GLSL_VERSION, 300 + 10 * self->task->gles_minor},
        {SPVC_COMPILER_OPTION_GLSL_ES, 1},
        {SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_FLOAT_PRECISION_HIGHP, 1},
        {SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_INT_PRECISION_HIGHP, 1},
        {SPVC_COMPILER_OPTION_GLSL_SUPPORT_NONZERO_BASE_INSTANCE, 1},
        {SPVC_COMPILER_OPTION_GLSL_FORCE_FLATTENED_IO_BLOCKS, 1}};
    spvc_compiler_options options;
    bool good = !spvc_compiler_create_compiler_options(self->compiler, &options);
    for (size_t i = 0; good && i < KILN_COUNT_OF(settings); i++)
        good = !spvc_compiler_options_set_uint(options, (spvc_compiler_option)settings[i][0],
                                               settings[i][1]);
    return good && !spvc_compiler_install_compiler_options(self->compiler, options);
}

static bool translate(translator *self, spvc_context context) {
    kiln_artifact *artifact = self->artifact;
    spvc_parsed_ir module;
    const char *text;
    if (spvc_context_parse_spirv(context, (const SpvId *)(void *)artifact->code.items,
                                 artifact->code.count / 4, &module) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, module,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &self->compiler) ||
        !set_options(self))
        return false;
    for (size_t i = 0; i < artifact->variables.count; i++)
        if (artifact->variables.items[i].flags & KILN_PRESENT)
            prepare_variable(self, &artifact->variables.items[i]);
    if (artifact->failed)
        return true;
    if (spvc_compiler_compile(self->compiler, &text))
        return false;
    for (size_t i = 0; i < artifact->variables.count; i++)
        if (artifact->variables.items[i].flags & KILN_PRESENT)
            take_name(self, &artifact->variables.items[i]);
    artifact->entry = "main";
    artifact->code.count = artifact->roles.count = 0;
    for (size_t length; *(text += strspn(text, " \n")); text += length)
        kiln_put(&artifact->code, text,
                 length = strcspn(text, "\n") + (strchr(text, '\n') != NULL));
    return true;
}

void kiln_gles_fill_slots(const kiln_artifact *artifact, kiln_buffer *text) {
    static const char *const leads[] = {VARYING, "location = ", "binding = "};
    for (size_t i = 0; i < KILN_COUNT_OF(leads); i++) {
        kiln_buffer filled = {0};
        const char *done = kiln_text(text);
        for (char *at = text->items, *end; (at = strstr(at, leads[i])); at = end) {
            at += strlen(leads[i]);
            const unsigned long index = strtoul(at, &end, 10) - PLACEHOLDER;
            /* A local variable may be called location too. */
            if (index >= artifact->variables.count || (i && !strchr(",)", *end)))
                continue;
            kiln_put(&filled, done, (size_t)(at - done));
            kiln_print(&filled, "%u", artifact->variables.items[index].variable.slot);
            done = end;
        }
        kiln_put_text(&filled, done);
        free(text->items);
        *text = filled;
    }
}

static void validate(const kiln_task *task, kiln_artifact *artifact) {
    kiln_buffer text = {0}, log = {0};
    kiln_put(&text, artifact->code.items, artifact->code.count);
    kiln_gles_fill_slots(artifact, &text);
    if (!kiln_glslang_check_es(task->stage, kiln_text(&text), &log)) {
        kiln_artifact said = {0};
        kiln_glsl_read_log(kiln_text(&log), text.items, &said);
        size_t first = 0;
        while (first < said.messages.count &&
               said.messages.items[first].severity != KILN_SEVERITY_ERROR)
            first++;
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "not valid GLSL ES 3.%u0: %s%s",
                          task->gles_minor,
                          said.failed ? said.messages.items[first].text : log.items,
                          task->gles_minor < 2 ? "; a higher 'gles_version' may allow it" : "");
        kiln_artifact_free(&said);
    }
    free(text.items);
    free(log.items);
}

void kiln_gles_translate(const kiln_task *task, kiln_artifact *artifact) {
    translator self = {.task = task, .artifact = artifact};
    spvc_context context = NULL;
    if (spvc_context_create(&context) || !translate(&self, context))
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "cannot be put in GLSL ES 3.%u0: %s",
                          task->gles_minor,
                          context ? spvc_context_get_last_error_string(context) : "out of memory");
    spvc_context_destroy(context);
    if (!artifact->failed)
        validate(task, artifact);
}
