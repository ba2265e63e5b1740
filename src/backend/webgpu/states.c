/* Render states. wgpu-native panics on a value that is not in its enumeration, and on some that are
 * left undefined, so each is checked or given the standard's default. Members are copied one by
 * one, which leaves the host's padding behind. */
#include "backend/webgpu/backend.h"

#include "core/error.h"

#include <string.h>

typedef struct copier {
    kiln_webgpu_state *state;
    kiln_error *error;
    bool failed;
} copier;

static bool fits(copier *self, const void *array, size_t count, size_t most, const char *what) {
    self->failed = self->failed || !kiln_check_array(array, count, most, what, self->error);
    return !self->failed;
}

static void require(copier *self, bool holds, const char *rule) {
    if (!holds && !self->failed)
        kiln_error_set(self->error, KILN_ERROR_ARGUMENT, "%s", rule);
    self->failed |= !holds;
}

static void unchained(copier *self, const void *chain) {
    require(self, !chain, "a nextInChain cannot be copied");
}

/* Gives `value`, or `otherwise` for 0, which must be from `least` to `most`. */
static uint32_t among(copier *self, uint64_t value, uint32_t otherwise, uint32_t least,
                      uint32_t most, const char *what) {
    value = value ? value : otherwise;
    if ((value < least || value > most) && !self->failed) {
        kiln_error_set(self->error, KILN_ERROR_ARGUMENT, "0x%llx is not a WGPU%s",
                       (unsigned long long)value, what);
        self->failed = true;
    }
    return (uint32_t)value;
}

#define ENUM(Type, value, otherwise, last)                                                         \
    ((WGPU##Type)among(self, value, WGPU##Type##_##otherwise, 1, WGPU##Type##_##last, #Type))
#define OPTIONAL(Type, value, last)                                                                \
    ((WGPU##Type)among(self, value, 0, 0, WGPU##Type##_##last, #Type))

/* ---- The layout ---- */

static void copy_entry(copier *self, WGPUBindGroupLayoutEntry *to,
                       const WGPUBindGroupLayoutEntry *from) {
    unchained(self, from->nextInChain);
    require(self,
            !!from->buffer.type + !!from->sampler.type + !!from->texture.sampleType +
                    !!from->storageTexture.access ==
                1,
            "a group's entry must be one of a buffer, a sampler, a texture and a storage texture");
    to->binding = from->binding;
    to->visibility = among(self, from->visibility, 0, 0, 7, "ShaderStage");
    /* Here "undefined" is 1, and the default follows it. */
#define KIND(Type, value, last)                                                                    \
    ((value) == WGPU##Type##_Undefined ? 2 : OPTIONAL(Type, value, last))
    to->buffer.type = KIND(BufferBindingType, from->buffer.type, ReadOnlyStorage);
    to->sampler.type = KIND(SamplerBindingType, from->sampler.type, Comparison);
    to->texture.sampleType = KIND(TextureSampleType, from->texture.sampleType, Uint);
    to->storageTexture.access = KIND(StorageTextureAccess, from->storageTexture.access, ReadWrite);
#undef KIND
    to->buffer.hasDynamicOffset = from->buffer.hasDynamicOffset;
    to->buffer.minBindingSize = from->buffer.minBindingSize;
    to->texture.viewDimension = ENUM(TextureViewDimension, from->texture.viewDimension, 2D, 3D);
    to->texture.multisampled = from->texture.multisampled;
    to->storageTexture.viewDimension =
        ENUM(TextureViewDimension, from->storageTexture.viewDimension, 2D, 3D);
    if (from->storageTexture.access)
        to->storageTexture.format =
            ENUM(TextureFormat, from->storageTexture.format, Undefined, RGBA32Sint);
}

static void copy_layout(copier *self, const kiln_webgpu_state_desc *desc) {
    kiln_webgpu_layout *layout = &self->state->layout;
    uint32_t used = 0;
    if (!fits(self, desc->groups, desc->group_count, KILN_MAX_GROUPS, "groups"))
        return;
    layout->group_count = desc->group_count;
    for (uint32_t i = 0; i < desc->group_count; i++) {
        const WGPUBindGroupLayoutDescriptor *group = &desc->groups[i];
        unchained(self, group->nextInChain);
        if (!fits(self, group->entries, group->entryCount, KILN_WEBGPU_MAX_ENTRIES - used,
                  "more entries in a group"))
            return;
        for (size_t entry = 0; entry < group->entryCount; entry++)
            copy_entry(self, &layout->entries[used++], &group->entries[entry]);
        layout->starts[i + 1] = used;
    }
}

static void copy_constants(copier *self, const kiln_webgpu_state_desc *desc) {
    kiln_webgpu_state *state = self->state;
    if (!fits(self, desc->constants, desc->constant_count, KILN_WEBGPU_MAX_CONSTANTS, "constants"))
        return;
    state->constant_count = desc->constant_count;
    for (uint32_t i = 0; i < desc->constant_count && !self->failed; i++) {
        const WGPUConstantEntry *constant = &desc->constants[i];
        const size_t length = kiln_webgpu_length(constant->key);
        unchained(self, constant->nextInChain);
        require(self, length && length < sizeof state->constants[i].key,
                "a constant's key must have 1 to 63 bytes");
        if (!self->failed)
            memcpy(state->constants[i].key, constant->key.data, length);
        state->constants[i].value = constant->value;
    }
}

/* ---- Fixed stages ---- */

static void copy_input(copier *self, const kiln_webgpu_state_desc *desc) {
    kiln_webgpu_state *state = self->state;
    WGPUVertexAttribute *next = state->attributes;
    if (!fits(self, desc->vertex_buffers, desc->vertex_buffer_count, KILN_MAX_VERTEX_BUFFERS,
              "vertex buffers"))
        return;
    state->buffer_count = desc->vertex_buffer_count;
    for (uint32_t i = 0; i < desc->vertex_buffer_count; i++) {
        const WGPUVertexBufferLayout *from = &desc->vertex_buffers[i];
        const size_t room = KILN_WEBGPU_MAX_ATTRIBUTES - (size_t)(next - state->attributes);
        if (!fits(self, from->attributes, from->attributeCount, room, "more attributes"))
            return;
        state->buffers[i].stepMode = ENUM(
            VertexStepMode, from->stepMode == WGPUVertexStepMode_Undefined ? 0 : from->stepMode,
            Vertex, Instance);
        state->buffers[i].arrayStride = from->arrayStride;
        state->buffers[i].attributeCount = from->attributeCount;
        for (size_t a = 0; a < from->attributeCount; a++, next++) {
            next->format = among(self, from->attributes[a].format, 0, 1,
                                 WGPUVertexFormat_Unorm8x4BGRA, "VertexFormat");
            next->offset = from->attributes[a].offset;
            next->shaderLocation = from->attributes[a].shaderLocation;
        }
    }
}

static void copy_rasterization(copier *self, const kiln_webgpu_state_desc *desc) {
    const WGPUPrimitiveState *from = &desc->primitive;
    WGPUPrimitiveState *to = &self->state->primitive;
    WGPUMultisampleState *samples = &self->state->multisample;
    unchained(self, from->nextInChain);
    unchained(self, desc->multisample.nextInChain);
    to->topology = ENUM(PrimitiveTopology, from->topology, TriangleList, TriangleStrip);
    to->stripIndexFormat = OPTIONAL(IndexFormat, from->stripIndexFormat, Uint32);
    to->frontFace = ENUM(FrontFace, from->frontFace, CCW, CW);
    to->cullMode = ENUM(CullMode, from->cullMode, None, Back);
    to->unclippedDepth = from->unclippedDepth;
    samples->count = desc->multisample.count ? desc->multisample.count : 1;
    samples->mask = desc->multisample.mask ? desc->multisample.mask : UINT32_MAX;
    samples->alphaToCoverageEnabled = desc->multisample.alphaToCoverageEnabled;
}

static WGPUStencilFaceState copy_face(copier *self, const WGPUStencilFaceState *from) {
    return (WGPUStencilFaceState){ENUM(CompareFunction, from->compare, Always, Always),
                                  ENUM(StencilOperation, from->failOp, Keep, DecrementWrap),
                                  ENUM(StencilOperation, from->depthFailOp, Keep, DecrementWrap),
                                  ENUM(StencilOperation, from->passOp, Keep, DecrementWrap)};
}

static void copy_depth_stencil(copier *self, const WGPUDepthStencilState *from) {
    WGPUDepthStencilState *to = &self->state->depth_stencil;
    const bool has_depth = kiln_webgpu_has_depth(from->format);
    const bool writes = from->depthWriteEnabled == WGPUOptionalBool_True;
    unchained(self, from->nextInChain);
    require(self, has_depth || from->format == WGPUTextureFormat_Stencil8,
            "depth_stencil needs a depth or stencil format");
    require(self, has_depth ? writes || from->depthWriteEnabled == WGPUOptionalBool_False : !writes,
            "depthWriteEnabled must be given for a format with depth, and not be true without");
    require(self, !writes || from->depthCompare, "writing depth needs a depthCompare");
    to->format = from->format;
    to->depthWriteEnabled = writes ? WGPUOptionalBool_True : WGPUOptionalBool_False;
    to->depthCompare = ENUM(CompareFunction, from->depthCompare, Always, Always);
    to->stencilFront = copy_face(self, &from->stencilFront);
    to->stencilBack = copy_face(self, &from->stencilBack);
    to->stencilReadMask = from->stencilReadMask;
    to->stencilWriteMask = from->stencilWriteMask;
    to->depthBias = from->depthBias;
    to->depthBiasSlopeScale = from->depthBiasSlopeScale;
    to->depthBiasClamp = from->depthBiasClamp;
}

static WGPUBlendComponent copy_blend(copier *self, const WGPUBlendComponent *from) {
    return (WGPUBlendComponent){ENUM(BlendOperation, from->operation, Add, Max),
                                ENUM(BlendFactor, from->srcFactor, One, OneMinusSrc1Alpha),
                                ENUM(BlendFactor, from->dstFactor, Zero, OneMinusSrc1Alpha)};
}

static void copy_targets(copier *self, const kiln_webgpu_state_desc *desc) {
    kiln_webgpu_state *state = self->state;
    if (!fits(self, desc->targets, desc->target_count, KILN_WEBGPU_MAX_COLORS, "targets"))
        return;
    state->target_count = desc->target_count;
    for (uint32_t i = 0; i < desc->target_count; i++) {
        const WGPUColorTargetState *from = &desc->targets[i];
        unchained(self, from->nextInChain);
        state->targets[i].format = OPTIONAL(TextureFormat, from->format, ASTC12x12UnormSrgb);
        state->targets[i].writeMask = among(self, from->writeMask, 0, 0, 15, "ColorWriteMask");
        if (from->blend)
            state->blends[i] = (WGPUBlendState){copy_blend(self, &from->blend->color),
                                                copy_blend(self, &from->blend->alpha)};
    }
}

static bool fill(void *state, const void *described, kiln_error *error) {
    const kiln_webgpu_state_desc *desc = described;
    copier self = {state, error, false};
    copy_layout(&self, desc);
    copy_constants(&self, desc);
    copy_input(&self, desc);
    copy_rasterization(&self, desc);
    if (desc->depth_stencil)
        copy_depth_stencil(&self, desc->depth_stencil);
    copy_targets(&self, desc);
    self.state->skip_priming = desc->skip_priming;
    return !self.failed && kiln_handles_by_slot(desc->prime_groups, desc->prime_group_count,
                                                self.state->prime_groups, error);
}

bool kiln_webgpu_add_state(kiln_webgpu *webgpu, const kiln_webgpu_state_desc *desc, uint32_t *state,
                           kiln_error *error) {
    return kiln_states_add(&webgpu->states, desc->name, fill, desc, state, error);
}
