/* A pack's contents and reflection, as text or JSON. */
#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *slot_name(kiln_variable_kind kind) {
    if (kind == KILN_VARIABLE_CONSTANT)
        return "id";
    return kind <= KILN_VARIABLE_OUTPUT ? "location" : "binding";
}

static void print_key(const char *before, const char *key, const char *text) {
    printf("%s\"%s\": ", before, key);
    print_json_string(text);
}

static void print_variable_json(const kiln_variable *variable) {
    print_key("{", "name", variable->name);
    print_key(", ", "kind", kiln_variable_kind_name(variable->kind));
    print_key(", ", "type", variable->type);
    if (variable->kind >= KILN_VARIABLE_UNIFORM_BUFFER)
        printf(", \"set\": %u, \"read_only\": %s", variable->set,
               variable->read_only ? "true" : "false");
    if (variable->slot != KILN_NO_SLOT)
        printf(", \"%s\": %u", slot_name(variable->kind), variable->slot);
    printf(", \"component\": %u, \"count\": %u, \"size\": %u, \"members\": [", variable->component,
           variable->count, variable->size);
    for (uint32_t i = 0; i < variable->member_count; i++) {
        const kiln_member *member = &variable->members[i];
        print_key(i ? ", {" : "{", "name", member->name);
        print_key(", ", "type", member->type);
        printf(", \"offset\": %u, \"size\": %u, \"count\": %u, \"array_stride\": %u, "
               "\"matrix_stride\": %u, \"row_major\": %s}",
               member->offset, member->size, member->count, member->array_stride,
               member->matrix_stride, member->row_major ? "true" : "false");
    }
    fputs("]}", stdout);
}

static void print_variable_text(const kiln_variable *variable) {
    const bool resource = variable->kind >= KILN_VARIABLE_UNIFORM_BUFFER;
    printf("    %s%s%s", kiln_variable_kind_name(variable->kind), *variable->name ? " " : "",
           variable->name);
    if (strcmp(variable->name, variable->type) != 0)
        printf(": %s", variable->type);
    if (resource && variable->count != 1)
        printf("[%.0u]", variable->count);
    if (resource)
        printf(", set %u", variable->set);
    if (variable->slot != KILN_NO_SLOT)
        printf(", %s %u", slot_name(variable->kind), variable->slot);
    if (variable->member_count)
        printf(", %u bytes", variable->size);
    putchar('\n');
    for (uint32_t i = 0; i < variable->member_count; i++) {
        const kiln_member *member = &variable->members[i];
        printf("    %6u  %s: %s", member->offset, member->name, member->type);
        if (member->array_stride)
            printf("[%.0u], stride %u", member->count, member->array_stride);
        putchar('\n');
    }
}

static void print_reflection(const kiln_reflection *reflection, bool json) {
    const uint32_t *size = reflection->workgroup_size;
    if (json) {
        print_key("", "entry", reflection->entry);
        printf(", \"workgroup_size\": [%u, %u, %u], \"variables\": [", size[0], size[1], size[2]);
    } else {
        printf("entry %s", reflection->entry);
        if (size[0] || size[1] || size[2])
            printf(", workgroup %u x %u x %u", size[0], size[1], size[2]);
        putchar('\n');
    }
    for (uint32_t i = 0; i < reflection->variable_count; i++) {
        fputs(json && i ? ", " : "", stdout);
        (json ? print_variable_json : print_variable_text)(&reflection->variables[i]);
    }
    fputs(json ? "]" : "", stdout);
}

bool print_program(kiln_decoder *decoder, const kiln_program *program, bool json,
                   kiln_error *error) {
    fputs(json ? "{\"stages\": {" : "", stdout);
    for (uint32_t i = 0; i < program->stage_count; i++) {
        const kiln_program_stage *stage = &program->stages[i];
        kiln_module code;
        kiln_reflection reflection;
        if (!kiln_decoder_code(decoder, stage->module, &code, error) ||
            !kiln_decoder_reflection(decoder, stage->reflection, &reflection, error))
            return false;
        if (json)
            printf("%s\"%s\": {\"module\": %u, \"bytes\": %zu, ", i ? ", " : "",
                   kiln_stage_name(stage->stage), stage->module, code.size);
        else
            printf("%s: module %u, %zu bytes, ", kiln_stage_name(stage->stage), stage->module,
                   code.size);
        print_reflection(&reflection, json);
        fputs(json ? "}" : "", stdout);
    }
    fputs(json ? "}}\n" : "", stdout);
    return true;
}

static void print_strings(const char *const *strings, uint32_t count, bool json) {
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        if (json)
            print_json_string(strings[i]);
        else
            fputs(strings[i], stdout);
    }
}

static void print_summary(const kiln_shader *shader, bool json) {
    const char *targets[KILN_TARGET_COUNT];
    uint32_t target_count = 0;
    for (kiln_target target = 0; target < KILN_TARGET_COUNT; target++)
        if (shader->targets >> target & 1)
            targets[target_count++] = kiln_target_name(target);
    if (json)
        printf("\"variants\": %s, \"targets\": [", shader->variant_count);
    else
        printf("\n%s: %s variants for ", shader->name, shader->variant_count);
    print_strings(targets, target_count, json);
    fputs(json ? "], \"features\": {" : "\n", stdout);
    for (uint32_t i = 0; i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        fputs(json ? i ? ", " : "" : "  feature ", stdout);
        print_strings(&feature->name, 1, json);
        fputs(feature->values ? ": [" : json ? ": null" : "", stdout);
        print_strings(feature->values, feature->values ? feature->value_count : 0, json);
        printf("%s%s", feature->values ? "]" : "", json ? "" : "\n");
    }
    fputs(json ? "}, \"rules\": [" : "", stdout);
    print_strings(shader->rules, json ? shader->rule_count : 0, json);
    fputs(json ? "]" : "", stdout);
    for (uint32_t i = 0; !json && i < shader->rule_count; i++)
        printf("  rule %s\n", shader->rules[i]);
}

typedef struct inspector {
    const kiln_pack *pack;
    kiln_decoder *decoder;
    bool *used;
    bool json;
    kiln_error *error;
} inspector;

/* JSON has every distinct reflection of the stage, and text the one that declares the most. */
static bool print_stage(const inspector *self, uint32_t shader, kiln_stage stage) {
    const uint32_t total = kiln_pack_describe(self->pack).reflection_count;
    memset(self->used, 0, total);
    if (!kiln_pack_mark_reflections(self->pack, shader, stage, self->used, self->error))
        return false;
    kiln_reflection reflection;
    uint32_t count = 0, fullest = 0, most = 0;
    for (const bool *at = self->used; (at = memchr(at, true, (size_t)(self->used + total - at)));
         at++) {
        const uint32_t id = (uint32_t)(at - self->used);
        if (!kiln_decoder_reflection(self->decoder, id, &reflection, self->error))
            return false;
        uint32_t size = reflection.variable_count + 1;
        for (uint32_t i = 0; i < reflection.variable_count; i++)
            size += reflection.variables[i].member_count;
        fullest = size > most ? id : fullest;
        most = size > most ? size : most;
        if (self->json) {
            fputs(count ? ", {" : "{", stdout);
            print_reflection(&reflection, true);
            putchar('}');
        }
        count++;
    }
    if (self->json || !count)
        return true;
    if (!kiln_decoder_reflection(self->decoder, fullest, &reflection, self->error))
        return false;
    printf("  %s", kiln_stage_name(stage));
    if (count > 1)
        printf(", the fullest of %u interfaces", count);
    fputs(": ", stdout);
    print_reflection(&reflection, false);
    return true;
}

static bool print_shader(const inspector *self, uint32_t index) {
    const kiln_shader *shader = kiln_pack_shader(self->pack, index);
    if (self->json) {
        fputs(index ? ", " : "", stdout);
        print_json_string(shader->name);
        fputs(": {", stdout);
    }
    print_summary(shader, self->json);
    fputs(self->json ? ", \"stages\": {" : "", stdout);
    for (kiln_stage stage = 0; stage < KILN_STAGE_COUNT; stage++) {
        if (!(shader->stages >> stage & 1))
            continue;
        if (self->json)
            printf("%s\"%s\": [", shader->stages & ((1u << stage) - 1) ? ", " : "",
                   kiln_stage_name(stage));
        if (!print_stage(self, index, stage))
            return false;
        fputs(self->json ? "]" : "", stdout);
    }
    fputs(self->json ? "}}" : "", stdout);
    return true;
}

bool print_pack(const kiln_pack *pack, size_t size, kiln_decoder *decoder, bool json,
                kiln_error *error) {
    const kiln_pack_info info = kiln_pack_describe(pack);
    const inspector self = {pack, decoder, malloc((size_t)info.reflection_count + 1), json, error};
    if (!self.used) {
        *error = (kiln_error){KILN_ERROR_MEMORY, "out of memory"};
        return false;
    }
    printf(json
               ? "{\"format\": %u, \"pack_bytes\": %zu, \"modules\": %u, \"module_bytes\": %" PRIu64
                 ", \"shaders\": {"
               : "format %u, %zu bytes; %u modules, %" PRIu64 " bytes decoded\n",
           info.format_version, size, info.module_count, info.module_bytes);
    bool done = true;
    for (uint32_t i = 0; done && i < info.shader_count; i++)
        done = print_shader(&self, i);
    fputs(json && done ? "}}\n" : "", stdout);
    free(self.used);
    return done;
}
