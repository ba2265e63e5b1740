#include "pack.h"

kiln_pack *web_pack_open(const void *data, size_t size) {
    const kiln_pack_desc desc = {.data = data, .size = size, .allocator = web_heap};
    return kiln_pack_open(&desc, &web_error);
}

void web_pack_close(kiln_pack *pack) {
    kiln_pack_close(pack);
}

bool web_pack_verify(const kiln_pack *pack) {
    return kiln_pack_verify(pack, &web_error);
}

/* ---- Shaders ---- */

static void give_strings(const char *const *strings, uint32_t count) {
    web_give(count);
    for (uint32_t i = 0; i < count; i++)
        web_give_string(strings[i]);
}

static void give_shader(const kiln_shader *shader) {
    const char *targets[KILN_TARGET_COUNT], *stages[KILN_STAGE_COUNT];
    uint32_t target_count = 0, stage_count = 0;
    for (kiln_target target = 0; target < KILN_TARGET_COUNT; target++)
        if (shader->targets >> target & 1)
            targets[target_count++] = kiln_target_name(target);
    for (kiln_stage stage = 0; stage < KILN_STAGE_COUNT; stage++)
        if (shader->stages >> stage & 1)
            stages[stage_count++] = kiln_stage_name(stage);

    web_give_string(shader->name);
    web_give_string(shader->variant_count);
    give_strings(targets, target_count);
    give_strings(stages, stage_count);
    give_strings(shader->rules, shader->rule_count);
    web_give(shader->feature_count);
    for (uint32_t i = 0; i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        web_give_string(feature->name);
        give_strings(feature->values, feature->values ? feature->value_count : 0);
    }
}

void web_pack_shaders(const kiln_pack *pack) {
    const uint32_t count = kiln_pack_describe(pack).shader_count;
    web_give(count);
    for (uint32_t i = 0; i < count; i++)
        give_shader(kiln_pack_shader(pack, i));
}

/* ---- Programs ---- */

static void give_member(const kiln_member *member) {
    web_give_string(member->name);
    web_give_string(member->type);
    web_give(member->offset);
    web_give(member->size);
    web_give(member->count);
    web_give(member->array_stride);
    web_give(member->matrix_stride);
    web_give(member->row_major);
}

static void give_variable(const kiln_variable *variable) {
    web_give_string(variable->name);
    web_give_string(variable->type);
    web_give_string(kiln_variable_kind_name(variable->kind));
    web_give(variable->set);
    web_give(variable->slot == KILN_NO_SLOT ? -1.0 : variable->slot);
    web_give(variable->component);
    web_give(variable->count);
    web_give(variable->size);
    web_give(variable->read_only);
    web_give(variable->member_count);
    for (uint32_t i = 0; i < variable->member_count; i++)
        give_member(&variable->members[i]);
}

static bool give_stage(kiln_decoder *decoder, const kiln_program_stage *stage, kiln_error *error) {
    kiln_module code;
    kiln_reflection reflection;
    if (!kiln_decoder_code(decoder, stage->module, &code, error) ||
        !kiln_decoder_reflection(decoder, stage->reflection, &reflection, error))
        return false;
    web_give_string(kiln_stage_name(stage->stage));
    web_give_text(code.data, code.size);
    web_give_string(reflection.entry);
    for (int axis = 0; axis < 3; axis++)
        web_give(reflection.workgroup_size[axis]);
    web_give(reflection.variable_count);
    for (uint32_t i = 0; i < reflection.variable_count; i++)
        give_variable(&reflection.variables[i]);
    return true;
}

bool web_give_program(const kiln_pack *pack, const kiln_program *program, kiln_error *error) {
    kiln_decoder *decoder = kiln_decoder_create(pack, error);
    bool given = decoder != NULL;
    web_give(program->stage_count);
    for (uint32_t i = 0; given && i < program->stage_count; i++)
        given = give_stage(decoder, &program->stages[i], error);
    kiln_decoder_destroy(decoder);
    return given;
}

bool web_pack_program(const kiln_pack *pack, const char *shader, const char *features,
                      const char *target) {
    kiln_target parsed;
    kiln_variant variant;
    kiln_program program;
    return kiln_target_parse(target, &parsed, &web_error) &&
           kiln_variant_parse(pack, shader, features, &variant, &web_error) &&
           kiln_pack_lookup(pack, &variant, parsed, &program, &web_error) &&
           web_give_program(pack, &program, &web_error);
}
