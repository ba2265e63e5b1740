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

/* Block layouts are held to the loosest rules that a device can offer, as the source chose them. */
static bool validate(spv_context context, const uint32_t *words, size_t count,
                     spv_diagnostic *diagnostic) {
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_const_binary_t binary = {words, count};
    const spv_result_t result = spvValidateWithOptions(context, options, &binary, diagnostic);
    spvValidatorOptionsDestroy(options);
    return result == SPV_SUCCESS;
}

void kiln_spirv_finish(uint32_t vulkan_minor, bool renumber, kiln_artifact *artifact) {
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

    spv_context context = spvContextCreate((spv_target_env)kiln_vulkan_environment(vulkan_minor));
    spv_diagnostic diagnostic = NULL;
    if (!validate(context, words, count, &diagnostic) ||
        spvBinaryParse(context, &self, words, count, NULL, survey_instruction, &diagnostic)) {
        const char *why = diagnostic ? diagnostic->error : "";
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "not valid for Vulkan: %.*s",
                          (int)strcspn(why, "\n"), why);
    } else if (renumber) {
        renumber_ids(words, &artifact->roles);
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    free(self.variable_of);
}
