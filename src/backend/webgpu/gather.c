/* What a pipeline is made from, copied out of the pack, and its layout from reflection. */
#include "backend/webgpu/backend.h"

#include "core/error.h"
#include "core/memory.h"

#include <stdio.h>
#include <string.h>

/* ---- Entries, from WGSL types such as texture_depth_cube_array or texture_2d<u32> ---- */

static WGPUTextureViewDimension dimension_of(const char *type) {
    const bool array = strstr(type, "_array") != NULL;
    if (strstr(type, "_1d"))
        return WGPUTextureViewDimension_1D;
    if (strstr(type, "_3d"))
        return WGPUTextureViewDimension_3D;
    if (strstr(type, "_cube"))
        return array ? WGPUTextureViewDimension_CubeArray : WGPUTextureViewDimension_Cube;
    return array ? WGPUTextureViewDimension_2DArray : WGPUTextureViewDimension_2D;
}

static WGPUTextureBindingLayout texture_of(const char *type) {
    const bool multisampled = strstr(type, "_multisampled") != NULL;
    return (WGPUTextureBindingLayout){.sampleType =
                                          strstr(type, "_depth") ? WGPUTextureSampleType_Depth
                                          : strstr(type, "u32")  ? WGPUTextureSampleType_Uint
                                          : strstr(type, "i32")  ? WGPUTextureSampleType_Sint
                                          : multisampled ? WGPUTextureSampleType_UnfilterableFloat
                                                         : WGPUTextureSampleType_Float,
                                      .viewDimension = dimension_of(type),
                                      .multisampled = multisampled};
}

static WGPUStorageTextureBindingLayout storage_texture_of(const char *type) {
#define FORMAT(name, Name)                                                                         \
    { "<" #name ",", WGPUTextureFormat_##Name }
#define NUMBERS(name, Name) FORMAT(name##uint, Name##Uint), FORMAT(name##sint, Name##Sint)
#define FLOATS(name, Name) NUMBERS(name, Name), FORMAT(name##float, Name##Float)
    static const struct {
        const char *name;
        WGPUTextureFormat format;
    } formats[] = {FORMAT(rgba8unorm, RGBA8Unorm),
                   FORMAT(rgba8snorm, RGBA8Snorm),
                   FORMAT(bgra8unorm, BGRA8Unorm),
                   NUMBERS(rgba8, RGBA8),
                   FLOATS(rgba16, RGBA16),
                   FLOATS(r32, R32),
                   FLOATS(rg32, RG32),
                   FLOATS(rgba32, RGBA32)};
    WGPUStorageTextureBindingLayout layout = {
        .access = strstr(type, "read_write") ? WGPUStorageTextureAccess_ReadWrite
                  : strstr(type, "read")     ? WGPUStorageTextureAccess_ReadOnly
                                             : WGPUStorageTextureAccess_WriteOnly,
        .viewDimension = dimension_of(type)};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strstr(type, formats[i].name))
            layout.format = formats[i].format;
    return layout;
}

static bool describe(const kiln_variable *variable, WGPUBindGroupLayoutEntry *entry) {
    *entry = (WGPUBindGroupLayoutEntry){.binding = variable->slot};
    switch (variable->kind) {
    case KILN_VARIABLE_UNIFORM_BUFFER:
        entry->buffer.type = WGPUBufferBindingType_Uniform;
        return true;
    case KILN_VARIABLE_STORAGE_BUFFER:
        entry->buffer.type = variable->read_only ? WGPUBufferBindingType_ReadOnlyStorage
                                                 : WGPUBufferBindingType_Storage;
        return true;
    case KILN_VARIABLE_SAMPLER:
        entry->sampler.type = strstr(variable->type, "comparison")
                                  ? WGPUSamplerBindingType_Comparison
                                  : WGPUSamplerBindingType_Filtering;
        return true;
    case KILN_VARIABLE_TEXTURE:
        entry->texture = texture_of(variable->type);
        return !strstr(variable->type, "external");
    case KILN_VARIABLE_STORAGE_TEXTURE:
        entry->storageTexture = storage_texture_of(variable->type);
        return entry->storageTexture.format != WGPUTextureFormat_Undefined;
    default:
        return false;
    }
}

static bool add_entry(kiln_webgpu_layout *layout, const kiln_variable *variable,
                      WGPUShaderStage stage, kiln_error *error) {
    const uint32_t group = variable->set, total = layout->starts[KILN_MAX_GROUPS];
    WGPUBindGroupLayoutEntry entry;
    if (group >= KILN_MAX_GROUPS || total == KILN_WEBGPU_MAX_ENTRIES)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "'%s' is beyond %d groups or %d entries",
                         variable->name, KILN_MAX_GROUPS, KILN_WEBGPU_MAX_ENTRIES);
    if (!describe(variable, &entry))
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                         "no layout can be derived for '%s', a %s; give the state `groups`",
                         variable->name, variable->type);
    uint32_t at = layout->starts[group];
    while (at < layout->starts[group + 1] && layout->entries[at].binding != entry.binding)
        at++;
    if (at == layout->starts[group + 1]) {
        memmove(&layout->entries[at + 1], &layout->entries[at], (total - at) * sizeof entry);
        layout->entries[at] = entry;
        for (uint32_t later = group + 1; later <= KILN_MAX_GROUPS; later++)
            layout->starts[later]++;
    }
    layout->entries[at].visibility |= stage;
    layout->group_count = group < layout->group_count ? layout->group_count : group + 1;
    return true;
}

/* ---- Stages ---- */

/* An override with an id is known by that alone. */
static uint32_t constants_for(const kiln_webgpu_state *state, const kiln_variable *override) {
    char id[16];
    snprintf(id, sizeof id, "%u", override->slot);
    const char *key = override->slot == KILN_NO_SLOT ? override->name : id;
    uint32_t found = 0;
    for (uint32_t i = 0; i < state->constant_count; i++)
        found |= (uint32_t)(strcmp(state->constants[i].key, key) == 0) << i;
    return found;
}

static bool add_reflection(kiln_webgpu_object *object, const kiln_reflection *reflection,
                           uint32_t index, kiln_error *error) {
    kiln_webgpu_work *work = object->work;
    kiln_webgpu_stage *stage = &work->stages[index];
    const WGPUShaderStage visibility = object->compute ? WGPUShaderStage_Compute
                                       : index         ? WGPUShaderStage_Fragment
                                                       : WGPUShaderStage_Vertex;
    if (snprintf(stage->entry, sizeof stage->entry, "%s", reflection->entry) >=
        (int)sizeof stage->entry)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "an entry point's name is over %zu bytes long",
                         sizeof stage->entry - 1);
    for (uint32_t i = 0; i < reflection->variable_count; i++) {
        const kiln_variable *variable = &reflection->variables[i];
        if (variable->kind == KILN_VARIABLE_CONSTANT)
            stage->constants |= constants_for(object->state, variable);
        if (variable->kind < KILN_VARIABLE_UNIFORM_BUFFER)
            continue;
        if (work->largest_block < variable->size)
            work->largest_block = variable->size;
        if (!object->state->layout.group_count &&
            !add_entry(&work->layout, variable, visibility, error))
            return false;
    }
    return true;
}

static bool add_stage(kiln_webgpu_object *object, kiln_decoder *decoder,
                      const kiln_program *program, uint32_t index, kiln_error *error) {
    kiln_webgpu_stage *stage = &object->work->stages[index];
    const kiln_program_stage *from = &program->stages[index];
    kiln_reflection reflection;
    kiln_module code;
    if (!kiln_decoder_reflection(decoder, from->reflection, &reflection, error) ||
        !add_reflection(object, &reflection, index, error))
        return false;
    if (index && from->module == program->stages[0].module)
        return true;
    if (!kiln_decoder_code(decoder, from->module, &code, error))
        return false;
    stage->size = code.size;
    stage->text = kiln_allocate(&object->webgpu->desc.allocator, code.size, 1, error);
    if (stage->text)
        memcpy(stage->text, code.data, code.size);
    return stage->text != NULL;
}

bool kiln_webgpu_gather(kiln_webgpu_object *object, const kiln_request *request,
                        kiln_error *error) {
    kiln_webgpu_work *work = object->work;
    if (!kiln_check_plain_stages(&request->program, &object->compute, error))
        return false;
    work->stage_count = request->program.stage_count;
    work->layout = object->state->layout;
    snprintf(work->label, sizeof work->label, "%s",
             kiln_pack_shader(request->pack, request->variant.shader)->name);
    kiln_decoder *decoder = kiln_decoder_create(request->pack, error);
    bool gathered = decoder != NULL;
    for (uint32_t i = 0; gathered && i < work->stage_count; i++)
        gathered = add_stage(object, decoder, &request->program, i, error);
    kiln_decoder_destroy(decoder);
    return gathered;
}
