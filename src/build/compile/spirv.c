/* Small changes to a SPIR-V module, and its final check. */
#include "build/compile/glsl.h"

#include "build/base/map.h"
#include "build/compile/khronos.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>

static bool is_location(const kiln_declared *declared) {
    return declared->variable.kind <= KILN_VARIABLE_OUTPUT;
}

void kiln_spirv_add_locations(kiln_artifact *artifact) {
    uint32_t next = 0;
    for (size_t i = 0; i < artifact->variables.count; i++) {
        const kiln_declared *declared = &artifact->variables.items[i];
        const uint32_t end = declared->variable.slot + declared->variable.count;
        if (is_location(declared) && !(declared->flags & KILN_AUTOMATIC) && end > next)
            next = end;
    }
    const uint32_t *words = (const uint32_t *)(void *)artifact->code.items;
    size_t at = KILN_SPIRV_HEADER_WORDS;
    while ((words[at] & 0xffff) != SpvOpTypeVoid && (words[at] & 0xffff) != SpvOpDecorate &&
           (words[at] & 0xffff) != SpvOpMemberDecorate)
        at += words[at] >> 16;

    kiln_buffer module = {0};
    kiln_put(&module, words, at * 4);
    for (size_t i = 0; i < artifact->variables.count; i++) {
        kiln_declared *declared = &artifact->variables.items[i];
        if (!is_location(declared) || !(declared->flags & KILN_AUTOMATIC))
            continue;
        declared->variable.slot = next;
        const uint32_t decoration[] = {4u << 16 | SpvOpDecorate, declared->id,
                                       SpvDecorationLocation, next};
        kiln_put(&module, decoration, sizeof decoration);
        next += declared->variable.count;
    }
    kiln_put(&module, words + at, artifact->code.count - at * 4);
    free(artifact->code.items);
    artifact->code = module;
}

typedef struct survey {
    kiln_artifact *artifact;
    uint32_t *variable_of; /* by id: an index plus one */
    size_t at;
    bool in_functions;
} survey;

static kiln_declared *variable_for(const survey *self, uint32_t id) {
    return self->variable_of[id] ? &self->artifact->variables.items[self->variable_of[id] - 1]
                                 : NULL;
}

static bool is_id(spv_operand_type_t type) {
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
           type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
           type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static spv_result_t survey_instruction(void *user, const spv_parsed_instruction_t *instruction) {
    survey *self = user;
    const uint32_t *words = instruction->words;
    self->in_functions |= instruction->opcode == SpvOpFunction;
    for (uint16_t i = 0; i < instruction->num_operands; i++) {
        const spv_parsed_operand_t *operand = &instruction->operands[i];
        if (!is_id(operand->type))
            continue;
        const bool result = operand->type == SPV_OPERAND_TYPE_RESULT_ID;
        self->artifact->roles.items[self->at + operand->offset] =
            result ? KILN_ROLE_RESULT : KILN_ROLE_ID;
        kiln_declared *declared = variable_for(self, words[operand->offset]);
        if (declared)
            declared->flags |= result ? KILN_PRESENT : self->in_functions ? KILN_USED : 0;
    }
    if (instruction->opcode == SpvOpDecorate && variable_for(self, words[1]) &&
        (words[2] == SpvDecorationLocation || words[2] == SpvDecorationBinding))
        variable_for(self, words[1])->slot_word = (uint32_t)self->at + 3;
    self->at += instruction->num_words;
    return SPV_SUCCESS;
}

static void renumber_ids(uint32_t *words, const kiln_buffer *roles) {
    uint32_t *numbers = kiln_new(words[3], sizeof *numbers), next = 1;
    for (size_t i = 0; i < roles->count; i++) {
        if (roles->items[i] == KILN_ROLE_LITERAL)
            continue;
        if (!numbers[words[i]])
            numbers[words[i]] = next++;
        words[i] = numbers[words[i]];
    }
    words[3] = next;
    free(numbers);
}

static void reject(kiln_artifact *artifact, spv_diagnostic diagnostic) {
    const char *why = diagnostic ? diagnostic->error : "";
    kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "the module is not valid: %.*s%s",
                      (int)strcspn(why, "\n"), why,
                      strstr(why, "opaque type")
                          ? " Move the sampler out of its struct, or use a newer glslang."
                          : "");
    spvDiagnosticDestroy(diagnostic);
}

/* Block layouts are held to the loosest rules that a device can offer, as the source chose them. */
static bool validate(spv_context context, bool check_layout, kiln_artifact *artifact) {
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetSkipBlockLayout(options, !check_layout);
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_const_binary_t binary = {(const uint32_t *)(void *)artifact->code.items,
                                 artifact->code.count / 4};
    spv_diagnostic diagnostic = NULL;
    const bool valid =
        spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!valid)
        reject(artifact, diagnostic);
    spvValidatorOptionsDestroy(options);
    return valid;
}

void kiln_spirv_finish(const kiln_task *task, bool renumber, kiln_artifact *artifact) {
    uint32_t *words = (uint32_t *)(void *)artifact->code.items;
    const size_t count = artifact->code.count / 4;
    uint32_t bound = words[3];
    for (size_t i = 0; i < artifact->variables.count; i++)
        bound =
            artifact->variables.items[i].id < bound ? bound : artifact->variables.items[i].id + 1;
    survey self = {artifact, kiln_new(bound, sizeof(uint32_t)), KILN_SPIRV_HEADER_WORDS, false};
    for (uint32_t i = 0; i < artifact->variables.count; i++)
        self.variable_of[artifact->variables.items[i].id] = i + 1;
    memset(kiln_extend(&artifact->roles, count), KILN_ROLE_LITERAL, count);

    spv_context context = spvContextCreate((spv_target_env)kiln_spirv_environment(task));
    spv_diagnostic diagnostic = NULL;
    const bool valid = validate(context, !task->compiler, artifact);
    if (valid &&
        spvBinaryParse(context, &self, words, count, NULL, survey_instruction, &diagnostic))
        reject(artifact, diagnostic);
    else if (valid && renumber)
        renumber_ids(words, &artifact->roles);
    spvContextDestroy(context);
    free(self.variable_of);
}

void kiln_spirv_adopt(const kiln_task *task, kiln_artifact *artifact) {
    const kiln_buffer *code = &artifact->code;
    if (code->count < KILN_SPIRV_HEADER_WORDS * 4 || code->count % 4 ||
        kiln_load32((const uint8_t *)code->items) != SpvMagicNumber) {
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0,
                          "what the compiler wrote is not SPIR-V");
        return;
    }
    spv_context context = spvContextCreate((spv_target_env)kiln_spirv_environment(task));
    kiln_buffer log = {0};
    artifact->entry = task->entry;
    if (validate(context, false, artifact))
        kiln_spirv_reflect(task->stage, artifact);
    if (!artifact->failed && task->optimize && !kiln_spirv_optimize(task, &artifact->code, &log))
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "the optimiser failed: %s",
                          kiln_text(&log));
    if (!artifact->failed)
        kiln_spirv_finish(task, task->optimize, artifact);
    spvContextDestroy(context);
    free(log.items);
}
