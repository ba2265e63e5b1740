/* Reflection of a valid module, while it still has its names. */
#include "build/compile/glsl.h"

#include "build/base/map.h"

#include <spirv/unified1/spirv.h>

#define WHOLE KILN_NONE    /* in place of a member's index */
#define NAME KILN_NONE     /* in place of a decoration */
#define MAX_LOCATIONS 8192 /* past what the validator accepts */

typedef struct module {
    const uint32_t **definitions; /* by id: types and constants */
    kiln_map index;               /* names and decorations, to where their value is in `words` */
    const uint32_t *words;
    kiln_stage stage;
    kiln_artifact *artifact;
    KILN_LIST(kiln_member) members;
} module;

static kiln_digest note_key(uint32_t id, uint32_t member, uint32_t decoration) {
    return kiln_hash128((const uint32_t[]){id, member, decoration}, 12);
}

static bool has(const module *self, uint32_t id, uint32_t member, uint32_t decoration) {
    return kiln_map_get(&self->index, note_key(id, member, decoration)) != KILN_NONE;
}

static uint32_t get(const module *self, uint32_t id, uint32_t member, uint32_t decoration,
                    uint32_t otherwise) {
    const uint32_t at = kiln_map_get(&self->index, note_key(id, member, decoration));
    return at == KILN_NONE ? otherwise : self->words[at];
}

static const char *name_of(const module *self, uint32_t id, uint32_t member) {
    const uint32_t at = kiln_map_get(&self->index, note_key(id, member, NAME));
    return at == KILN_NONE
               ? ""
               : kiln_arena_string(&self->artifact->arena, (const char *)(self->words + at));
}

static uint32_t opcode(const uint32_t *instruction) {
    return instruction[0] & 0xffff;
}

static uint32_t member_count(const uint32_t *structure) {
    return (structure[0] >> 16) - 2;
}

static bool is_array(const uint32_t *type) {
    return opcode(type) == SpvOpTypeArray || opcode(type) == SpvOpTypeRuntimeArray;
}

/* The type that an array, matrix, vector, image or sampled image is made of. */
static const uint32_t *element_of(const module *self, const uint32_t *type) {
    return self->definitions[type[2]];
}

static const uint32_t *without_arrays(const module *self, const uint32_t *type) {
    while (is_array(type))
        type = element_of(self, type);
    return type;
}

/* A specialization constant counts as its default, and an expression of them as 1. */
static uint32_t constant_value(const module *self, uint32_t id) {
    const uint32_t *constant = self->definitions[id];
    return opcode(constant) == SpvOpConstant || opcode(constant) == SpvOpSpecConstant ? constant[3]
                                                                                      : 1;
}

/* All dimensions together: 1 for no array, 0 for one sized at run time. */
static uint32_t element_count(const module *self, const uint32_t *type) {
    if (!is_array(type))
        return 1;
    return opcode(type) == SpvOpTypeArray
               ? constant_value(self, type[3]) * element_count(self, element_of(self, type))
               : 0;
}

/* The "i" of ivec3, or the "f16" of f16vec3. */
static void write_prefix(const uint32_t *scalar, kiln_buffer *out) {
    const bool real = opcode(scalar) == SpvOpTypeFloat;
    if (opcode(scalar) == SpvOpTypeBool)
        kiln_put_text(out, "b");
    else if (real && scalar[2] != 16)
        kiln_put_text(out, scalar[2] == 64 ? "d" : "");
    else
        kiln_print(out, "%s%.0u",
                   real        ? "f"
                   : scalar[3] ? "i"
                               : "u",
                   scalar[2] == 32 ? 0 : scalar[2]);
}

static void write_scalar(const uint32_t *type, kiln_buffer *out) {
    const char *base = opcode(type) == SpvOpTypeFloat ? "float" : type[3] ? "int" : "uint";
    if (type[2] == 32)
        kiln_put_text(out, base);
    else if (type[2] == 64 && opcode(type) == SpvOpTypeFloat)
        kiln_put_text(out, "double");
    else
        kiln_print(out, "%s%u_t", base, type[2]);
}

static void write_image(const module *self, const uint32_t *image, bool sampled, kiln_buffer *out) {
    static const char *const shapes[] = {"1D", "2D", "3D", "Cube", "2DRect", "Buffer"};
    write_prefix(element_of(self, image), out);
    if (image[3] < KILN_COUNT_OF(shapes))
        kiln_print(out, "%s%s",
                   sampled         ? "sampler"
                   : image[7] == 2 ? "image"
                                   : "texture",
                   shapes[image[3]]);
    else
        kiln_put_text(out, "subpassInput");
    kiln_print(out, "%s%s%s", image[6] ? "MS" : "", image[5] ? "Array" : "",
               image[4] == 1 ? "Shadow" : "");
}

static void write_type(const module *self, const uint32_t *type, kiln_buffer *out) {
    switch (opcode(type)) {
    case SpvOpTypeBool:
        kiln_put_text(out, "bool");
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        write_scalar(type, out);
        break;
    case SpvOpTypeVector:
        write_prefix(element_of(self, type), out);
        kiln_print(out, "vec%u", type[3]);
        break;
    case SpvOpTypeMatrix:
        write_prefix(element_of(self, element_of(self, type)), out);
        kiln_print(out, "mat%u", type[3]);
        if (element_of(self, type)[3] != type[3])
            kiln_print(out, "x%u", element_of(self, type)[3]);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        write_type(self, without_arrays(self, type), out);
        for (; is_array(type); type = element_of(self, type))
            kiln_print(out, "[%.0u]",
                       opcode(type) == SpvOpTypeArray ? constant_value(self, type[3]) : 0);
        break;
    case SpvOpTypeStruct:
        kiln_put_text(out, name_of(self, type[1], WHOLE));
        break;
    case SpvOpTypeImage:
        write_image(self, type, false, out);
        break;
    case SpvOpTypeSampledImage:
        write_image(self, element_of(self, type), true, out);
        break;
    case SpvOpTypeSampler:
        kiln_put_text(out, "sampler");
        break;
    case SpvOpTypePointer:
        kiln_put_text(out, name_of(self, type[3], WHOLE));
        break;
    default:
        kiln_put_text(out, opcode(type) == SpvOpTypeAccelerationStructureKHR
                               ? "accelerationStructureEXT"
                               : "unknown");
    }
}

static const char *type_name(const module *self, const uint32_t *type) {
    kiln_buffer text = {0};
    write_type(self, type, &text);
    const char *name = kiln_arena_string(&self->artifact->arena, kiln_text(&text));
    free(text.items);
    return name;
}

static uint32_t value_size(const module *self, const uint32_t *type) {
    if (opcode(type) == SpvOpTypeVector)
        return type[3] * value_size(self, element_of(self, type));
    if (opcode(type) == SpvOpTypeInt || opcode(type) == SpvOpTypeFloat)
        return type[2] / 8;
    return opcode(type) == SpvOpTypePointer ? 8 : 4;
}

/* Puts the scalar or vector at each location of a type into `types`, and returns the next location.
 */
static uint32_t add_locations(const module *self, const uint32_t *type, uint32_t location,
                              kiln_strings *types) {
    if (is_array(type) || opcode(type) == SpvOpTypeMatrix) {
        const uint32_t count = opcode(type) == SpvOpTypeArray    ? constant_value(self, type[3])
                               : opcode(type) == SpvOpTypeMatrix ? type[3]
                                                                 : 0;
        for (uint32_t i = 0; i < count && location < MAX_LOCATIONS; i++)
            location = add_locations(self, element_of(self, type), location, types);
        return location;
    }
    if (opcode(type) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < member_count(type) && location < MAX_LOCATIONS; i++)
            location = add_locations(self, self->definitions[type[2 + i]],
                                     get(self, type[1], i, SpvDecorationLocation, location), types);
        return location;
    }
    const uint32_t end = location + (value_size(self, type) > 16 ? 2 : 1);
    while (types->count < end)
        KILN_PUSH(*types, "");
    types->items[location] = type_name(self, type);
    return end;
}

/* Returns the struct's size, up to the end of its last member. */
static uint32_t add_members(module *self, const uint32_t *structure, const char *prefix,
                            uint32_t base) {
    kiln_arena *arena = &self->artifact->arena;
    uint32_t end = 0;
    for (uint32_t i = 0; i < member_count(structure) && self->members.count < KILN_MAX_MEMBERS;
         i++) {
        const uint32_t *type = self->definitions[structure[2 + i]];
        const uint32_t *element = without_arrays(self, type), *innermost = type;
        while (is_array(innermost) && element_of(self, innermost) != element)
            innermost = element_of(self, innermost);
        const uint32_t offset = get(self, structure[1], i, SpvDecorationOffset, 0);
        kiln_member member = {
            .name = kiln_arena_print(arena, "%s%s", prefix, name_of(self, structure[1], i)),
            .type = type_name(self, element),
            .offset = base + offset,
            .size = value_size(self, element),
            .count = element_count(self, type),
            .array_stride =
                is_array(type) ? get(self, innermost[1], WHOLE, SpvDecorationArrayStride, 0) : 0};
        if (opcode(element) == SpvOpTypeMatrix) {
            member.matrix_stride = get(self, structure[1], i, SpvDecorationMatrixStride, 0);
            member.row_major = has(self, structure[1], i, SpvDecorationRowMajor);
            member.size = member.matrix_stride *
                          (member.row_major ? element_of(self, element)[3] : element[3]);
        }
        const size_t index = self->members.count;
        KILN_PUSH(self->members, member);
        if (opcode(element) == SpvOpTypeStruct)
            member.size = add_members(
                self, element,
                kiln_arena_print(arena, "%s%s.", member.name, is_array(type) ? "[0]" : ""),
                member.offset);
        member.size = is_array(type) ? member.count * member.array_stride : member.size;
        self->members.items[index] = member;
        end = offset + member.size > end ? offset + member.size : end;
    }
    return end;
}

static void reflect_block(module *self, const uint32_t *block, kiln_variable *variable) {
    self->members.count = 0;
    /* DXC calls a block "type.Name" and its variable "Name". */
    variable->name = *variable->type && (!strchr(variable->type, '.') || !*variable->name)
                         ? variable->type
                         : variable->name;
    variable->size = add_members(self, block, "", 0);
    kiln_artifact_set_members(self->artifact, variable, self->members.items, self->members.count);
    bool fixed = true;
    for (uint32_t i = 0; i < member_count(block); i++)
        fixed &= has(self, block[1], i, SpvDecorationNonWritable);
    variable->read_only |= fixed;
}

static kiln_variable_kind opaque_kind(const module *self, const uint32_t *type) {
    const uint32_t *image = opcode(type) == SpvOpTypeSampledImage ? element_of(self, type) : type;
    if (opcode(image) != SpvOpTypeImage)
        return opcode(type) == SpvOpTypeSampler ? KILN_VARIABLE_SAMPLER
                                                : KILN_VARIABLE_ACCELERATION_STRUCTURE;
    if (image[3] == SpvDimSubpassData)
        return KILN_VARIABLE_INPUT_ATTACHMENT;
    if (image[3] == SpvDimBuffer)
        return image[7] == 2 ? KILN_VARIABLE_STORAGE_TEXEL_BUFFER
                             : KILN_VARIABLE_UNIFORM_TEXEL_BUFFER;
    if (image != type)
        return KILN_VARIABLE_COMBINED_SAMPLER;
    return image[7] == 2 ? KILN_VARIABLE_STORAGE_TEXTURE : KILN_VARIABLE_TEXTURE;
}

static void reflect_resource(module *self, uint32_t storage, const uint32_t *type,
                             kiln_declared *declared) {
    kiln_variable *variable = &declared->variable;
    const uint32_t *element = without_arrays(self, type);
    declared->type_id = element[1];
    variable->type = type_name(self, element);
    variable->count = element_count(self, type);
    variable->set = get(self, declared->id, WHOLE, SpvDecorationDescriptorSet, 0);
    variable->slot = get(self, declared->id, WHOLE, SpvDecorationBinding, KILN_NO_SLOT);
    variable->read_only = has(self, declared->id, WHOLE, SpvDecorationNonWritable);
    if (opcode(element) != SpvOpTypeStruct) {
        variable->kind = opaque_kind(self, element);
        return;
    }
    if (storage == SpvStorageClassPushConstant)
        variable->kind = KILN_VARIABLE_PUSH_CONSTANTS;
    else if (storage == SpvStorageClassStorageBuffer ||
             has(self, element[1], WHOLE, SpvDecorationBufferBlock))
        variable->kind = KILN_VARIABLE_STORAGE_BUFFER;
    else
        variable->kind = KILN_VARIABLE_UNIFORM_BUFFER;
    reflect_block(self, element, variable);
}

/* Some stages see an array with an element for each vertex, where their neighbour sees one. */
static bool is_per_vertex(const module *self, const kiln_declared *declared, const uint32_t *type) {
    const bool input = declared->variable.kind == KILN_VARIABLE_INPUT;
    if (!is_array(type) || has(self, declared->id, WHOLE, SpvDecorationPatch) ||
        has(self, without_arrays(self, type)[1], 0, SpvDecorationPatch))
        return false;
    if (self->stage == KILN_STAGE_TESS_EVALUATION || self->stage == KILN_STAGE_GEOMETRY)
        return input;
    return self->stage == KILN_STAGE_TESS_CONTROL || (self->stage == KILN_STAGE_MESH && !input) ||
           has(self, declared->id, WHOLE, SpvDecorationPerVertexKHR);
}

/* False for a built-in variable. */
static bool reflect_varying(const module *self, const uint32_t *type, kiln_declared *declared) {
    kiln_variable *variable = &declared->variable;
    const uint32_t element = without_arrays(self, type)[1];
    if (has(self, declared->id, WHOLE, SpvDecorationBuiltIn) ||
        has(self, element, 0, SpvDecorationBuiltIn))
        return false;
    type = is_per_vertex(self, declared, type) ? element_of(self, type) : type;
    if (has(self, element, WHOLE, SpvDecorationBlock))
        variable->name = name_of(self, element, WHOLE);
    variable->type = type_name(self, type);
    variable->component = get(self, declared->id, WHOLE, SpvDecorationComponent, 0);
    const uint32_t location = get(self, declared->id, WHOLE, SpvDecorationLocation, KILN_NO_SLOT);
    const bool placed = location != KILN_NO_SLOT || has(self, element, 0, SpvDecorationLocation);
    declared->flags = placed ? 0 : KILN_AUTOMATIC;

    kiln_strings types = {0};
    kiln_buffer signature = {0};
    add_locations(self, type, location == KILN_NO_SLOT ? 0 : location, &types);
    while (variable->slot < types.count && !*types.items[variable->slot])
        variable->slot++;
    for (size_t i = variable->slot; i < types.count; i++, variable->count++)
        kiln_print(&signature, "%s;", types.items[i]);
    declared->signature = kiln_arena_string(&self->artifact->arena, kiln_text(&signature));
    free(types.items);
    free(signature.items);
    return true;
}

static void reflect_variable(module *self, const uint32_t *instruction) {
    const uint32_t storage = instruction[3];
    const uint32_t *type = self->definitions[self->definitions[instruction[1]][3]];
    kiln_declared declared = {.id = instruction[2]};
    if (storage == SpvStorageClassFunction)
        return;
    declared.variable.name = name_of(self, declared.id, WHOLE);
    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput) {
        declared.variable.kind =
            storage == SpvStorageClassInput ? KILN_VARIABLE_INPUT : KILN_VARIABLE_OUTPUT;
        if (reflect_varying(self, type, &declared))
            KILN_PUSH(self->artifact->variables, declared);
    } else if (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
               storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant) {
        reflect_resource(self, storage, type, &declared);
        KILN_PUSH(self->artifact->variables, declared);
    }
}

static void reflect_constant(module *self, const uint32_t *instruction) {
    const uint32_t id = instruction[2], *type = self->definitions[instruction[1]];
    if (!has(self, id, WHOLE, SpvDecorationSpecId))
        return;
    const kiln_variable variable = {.name = name_of(self, id, WHOLE),
                                    .type = type_name(self, type),
                                    .kind = KILN_VARIABLE_CONSTANT,
                                    .slot = get(self, id, WHOLE, SpvDecorationSpecId, 0),
                                    .count = 1,
                                    .size = value_size(self, type)};
    KILN_PUSH(self->artifact->variables, (kiln_declared){.variable = variable, .id = id});
}

static void reflect_mode(const module *self, const uint32_t *instruction) {
    const bool by_id = instruction[2] == SpvExecutionModeLocalSizeId;
    for (int i = 0; i < 3 && (by_id || instruction[2] == SpvExecutionModeLocalSize); i++)
        self->artifact->workgroup_size[i] =
            by_id ? constant_value(self, instruction[3 + i]) : instruction[3 + i];
}

static void read_instruction(module *self, uint32_t at) {
    const uint32_t *words = self->words + at, code = opcode(words);
    if (code == SpvOpName)
        kiln_map_add(&self->index, note_key(words[1], WHOLE, NAME), at + 2);
    else if (code == SpvOpMemberName)
        kiln_map_add(&self->index, note_key(words[1], words[2], NAME), at + 3);
    else if (code == SpvOpDecorate)
        kiln_map_add(&self->index, note_key(words[1], WHOLE, words[2]), at + 3);
    else if (code == SpvOpMemberDecorate)
        kiln_map_add(&self->index, note_key(words[1], words[2], words[3]), at + 4);
    else if ((code >= SpvOpTypeVoid && code <= SpvOpTypePointer) ||
             code == SpvOpTypeAccelerationStructureKHR)
        self->definitions[words[1]] = words;
    else if (code == SpvOpConstant || code == SpvOpSpecConstant)
        self->definitions[words[2]] = words;
}

void kiln_spirv_reflect(kiln_stage stage, kiln_artifact *artifact) {
    const uint32_t *words = (const uint32_t *)(void *)artifact->code.items;
    module self = {.definitions = kiln_new(words[3], sizeof *self.definitions),
                   .words = words,
                   .stage = stage,
                   .artifact = artifact};
    uint32_t end = KILN_SPIRV_HEADER_WORDS;
    static const uint32_t unknown[9] = {SpvOpNop}; /* a type of some extension */
    for (uint32_t id = 0; id < words[3]; id++)
        self.definitions[id] = unknown;
    for (; end < artifact->code.count / 4 && opcode(words + end) != SpvOpFunction;
         end += words[end] >> 16)
        read_instruction(&self, end);
    const char *wanted = artifact->entry; /* a compiler may rename it */
    uint32_t function = 0;
    for (const uint32_t *at = words + KILN_SPIRV_HEADER_WORDS; at < words + end; at += *at >> 16) {
        const uint32_t code = opcode(at);
        if (code == SpvOpEntryPoint && (!function || !strcmp((const char *)(at + 3), wanted))) {
            function = at[2];
            artifact->entry = kiln_arena_string(&artifact->arena, (const char *)(at + 3));
        } else if (code == SpvOpVariable) {
            reflect_variable(&self, at);
        } else if (code >= SpvOpSpecConstantTrue && code <= SpvOpSpecConstant) {
            reflect_constant(&self, at);
        } else if ((code == SpvOpExecutionMode || code == SpvOpExecutionModeId) &&
                   at[1] == function) {
            reflect_mode(&self, at);
        }
    }
    free(self.definitions);
    free(self.members.items);
    kiln_map_free(&self.index);
}
