/* Render states: checked, filled with defaults, and numbered by content. */
#include "backend/vulkan/backend.h"

#include "core/error.h"

#include <string.h>

/* Copies a create info's members from `flags` to `last`, which leaves the host's padding behind. */
#define COPY_MEMBERS(to, from, last)                                                               \
    memcpy((char *)(to) + ((const char *)&(from)->flags - (const char *)(from)), &(from)->flags,   \
           (size_t)((const char *)(&(from)->last + 1) - (const char *)&(from)->flags))

static bool copy_array(void *to, size_t capacity, const void *from, size_t count, size_t size,
                       const char *what, kiln_error *error) {
    if (!kiln_check_array(from, count, capacity / size, what, error))
        return false;
    if (count)
        memcpy(to, from, count * size);
    return true;
}

#define COPY_ARRAY(to, from, count, what)                                                          \
    copy_array(to, sizeof(to), from, count, sizeof *(to), what, error)

static bool check_chains(const kiln_vulkan_state_desc *desc, kiln_error *error) {
    const void *const infos[] = {desc->vertex_input,  desc->input_assembly, desc->tessellation,
                                 desc->rasterization, desc->multisample,    desc->depth_stencil,
                                 desc->color_blend,   desc->dynamic};
    for (size_t i = 0; i < sizeof infos / sizeof *infos; i++) {
        VkBaseInStructure base = {.pNext = NULL};
        if (infos[i])
            memcpy(&base, infos[i], sizeof base);
        if (base.pNext)
            return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                             "a pNext chain cannot be copied; add it in `amend`");
    }
    return true;
}

/* What the rest of a state takes from its target. */
typedef struct target {
    uint32_t color_count;
    VkSampleCountFlagBits samples;
    bool has_depth;
} target;

static bool copy_formats(kiln_vulkan_state *state, const kiln_vulkan_state_desc *desc, target *into,
                         kiln_error *error) {
    if (desc->depth_format && desc->stencil_format && desc->depth_format != desc->stencil_format)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "its depth and stencil formats differ");
    for (uint32_t i = 0; i < KILN_VULKAN_MAX_COLORS; i++)
        if ((state->output.color_formats[i] = desc->color_formats[i]) != VK_FORMAT_UNDEFINED)
            into->color_count = i + 1;
    state->output.depth_format = desc->depth_format;
    state->output.stencil_format = desc->stencil_format;
    into->has_depth = desc->depth_format != VK_FORMAT_UNDEFINED;
    return true;
}

static bool copy_pass(kiln_vulkan_state *state, const kiln_vulkan_state_desc *desc, target *into,
                      kiln_error *error) {
    const VkRenderPassCreateInfo *info = desc->render_pass_info;
    if (!info || !info->pSubpasses || desc->subpass >= info->subpassCount)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "its render pass needs a render_pass_info that has subpass %u",
                         desc->subpass);
    state->pass.render_pass = desc->render_pass;
    state->pass.subpass = desc->subpass;
    state->pass.subpass_count = info->subpassCount;
    state->pass.attachment_count = info->attachmentCount;
    if (!COPY_ARRAY(state->pass.attachments, info->pAttachments, info->attachmentCount,
                    "attachments"))
        return false;
    const VkSubpassDescription *subpass = &info->pSubpasses[desc->subpass];
    const VkAttachmentReference *depth = subpass->pDepthStencilAttachment;
    into->color_count = subpass->colorAttachmentCount;
    into->has_depth = depth && depth->attachment < info->attachmentCount;
    if (into->has_depth)
        into->samples = info->pAttachments[depth->attachment].samples;
    for (uint32_t i = 0; i < into->color_count; i++)
        if (subpass->pColorAttachments[i].attachment < info->attachmentCount)
            into->samples = info->pAttachments[subpass->pColorAttachments[i].attachment].samples;
    return true;
}

bool kiln_vulkan_is_dynamic(const kiln_vulkan_state *state, VkDynamicState wanted) {
    for (uint32_t i = 0; i < state->pass.dynamic_count; i++)
        if (state->pass.dynamic[i] == wanted)
            return true;
    return false;
}

/* Keeps the list sorted and free of repeats, so that its order does not make another state. */
static void add_dynamic(kiln_vulkan_state *state, VkDynamicState added) {
    if (kiln_vulkan_is_dynamic(state, added))
        return;
    uint32_t at = state->pass.dynamic_count++;
    for (; at && state->pass.dynamic[at - 1] > added; at--)
        state->pass.dynamic[at] = state->pass.dynamic[at - 1];
    state->pass.dynamic[at] = added;
}

static bool copy_dynamic(kiln_vulkan_state *state, const VkPipelineDynamicStateCreateInfo *info,
                         kiln_error *error) {
    VkDynamicState listed[KILN_MAX_DYNAMIC - 2];
    const uint32_t count = info ? info->dynamicStateCount : 0;
    if (info && !COPY_ARRAY(listed, info->pDynamicStates, count, "dynamic states"))
        return false;
    for (uint32_t i = 0; i < count; i++)
        add_dynamic(state, listed[i]);
    if (!kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT))
        add_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT);
    if (!kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
        add_dynamic(state, VK_DYNAMIC_STATE_SCISSOR);
    return true;
}

static bool copy_constants(kiln_vulkan_state *state, const VkSpecializationInfo *info,
                           kiln_error *error) {
    if (!info)
        return true;
    if (!COPY_ARRAY(state->constants.entries, info->pMapEntries, info->mapEntryCount, "constants"))
        return false;
    state->constants.count = info->mapEntryCount;
    /* Only the bytes that entries name, since those between them may be padding. */
    for (uint32_t i = 0; i < info->mapEntryCount; i++) {
        VkSpecializationMapEntry *entry = &state->constants.entries[i];
        if (!info->pData || entry->size > sizeof(uint64_t) || entry->offset > info->dataSize ||
            entry->size > info->dataSize - entry->offset)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "constant %u is no scalar within its data",
                             entry->constantID);
        memcpy(state->constants.data + state->constants.size,
               (const uint8_t *)info->pData + entry->offset, entry->size);
        entry->offset = state->constants.size;
        state->constants.size += sizeof(uint64_t);
    }
    return true;
}

static bool copy_input(kiln_vulkan_state *state, const kiln_vulkan_state_desc *desc,
                       kiln_error *error) {
    state->input.assembly.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO;
    state->input.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    if (desc->input_assembly)
        COPY_MEMBERS(&state->input.assembly, desc->input_assembly, primitiveRestartEnable);
    const VkPipelineVertexInputStateCreateInfo *info = desc->vertex_input;
    if (!info)
        return true;
    state->input.binding_count = info->vertexBindingDescriptionCount;
    state->input.attribute_count = info->vertexAttributeDescriptionCount;
    return COPY_ARRAY(state->input.bindings, info->pVertexBindingDescriptions,
                      state->input.binding_count, "vertex bindings") &&
           COPY_ARRAY(state->input.attributes, info->pVertexAttributeDescriptions,
                      state->input.attribute_count, "vertex attributes");
}

static void copy_fixed_stages(kiln_vulkan_state *state, const kiln_vulkan_state_desc *desc,
                              const target *into) {
    VkPipelineTessellationStateCreateInfo *tessellation = &state->geometry.tessellation;
    tessellation->sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO;
    tessellation->patchControlPoints = 3;
    if (desc->tessellation)
        COPY_MEMBERS(tessellation, desc->tessellation, patchControlPoints);

    VkPipelineRasterizationStateCreateInfo *rasterization = &state->geometry.rasterization;
    rasterization->sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
    if (desc->rasterization)
        COPY_MEMBERS(rasterization, desc->rasterization, lineWidth);
    if (rasterization->lineWidth == 0)
        rasterization->lineWidth = 1;

    VkPipelineDepthStencilStateCreateInfo *depth = &state->depth_stencil;
    depth->sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
    depth->depthTestEnable = depth->depthWriteEnable = into->has_depth;
    depth->depthCompareOp = VK_COMPARE_OP_LESS;
    if (desc->depth_stencil)
        COPY_MEMBERS(depth, desc->depth_stencil, maxDepthBounds);
}

static void copy_samples(kiln_vulkan_state *state, const VkPipelineMultisampleStateCreateInfo *info,
                         const target *into) {
    VkPipelineMultisampleStateCreateInfo *samples = &state->samples.info;
    samples->sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO;
    state->samples.mask[0] = state->samples.mask[1] = UINT32_MAX;
    if (info) {
        COPY_MEMBERS(samples, info, minSampleShading);
        samples->alphaToCoverageEnable = info->alphaToCoverageEnable;
        samples->alphaToOneEnable = info->alphaToOneEnable;
        if (info->pSampleMask)
            memcpy(state->samples.mask, info->pSampleMask,
                   (info->rasterizationSamples > 32 ? 2 : 1) * sizeof *info->pSampleMask);
    }
    if (!samples->rasterizationSamples)
        samples->rasterizationSamples = into->samples;
}

static bool copy_blend(kiln_vulkan_state *state, const VkPipelineColorBlendStateCreateInfo *info,
                       const target *into, kiln_error *error) {
    VkPipelineColorBlendStateCreateInfo *blend = &state->output.blend;
    blend->sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO;
    blend->attachmentCount = into->color_count;
    if (into->color_count > KILN_VULKAN_MAX_COLORS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "it has %u colours, and at most %d fit",
                         into->color_count, KILN_VULKAN_MAX_COLORS);
    for (uint32_t i = 0; i < into->color_count; i++)
        state->output.attachments[i].colorWriteMask = 0xf;
    if (!info)
        return true;
    if (info->attachmentCount != into->color_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "it blends %u colours, but its target has %u",
                         info->attachmentCount, into->color_count);
    COPY_MEMBERS(blend, info, attachmentCount);
    memcpy(blend->blendConstants, info->blendConstants, sizeof blend->blendConstants);
    return COPY_ARRAY(state->output.attachments, info->pAttachments, into->color_count, "blends");
}

static bool copy_state(kiln_vulkan_state *state, const kiln_vulkan_state_desc *desc,
                       kiln_error *error) {
    target into = {.samples = VK_SAMPLE_COUNT_1_BIT};
    state->host.layout = desc->layout;
    state->host.amend = desc->amend;
    state->host.bind = desc->bind;
    state->host.user = desc->user;
    state->host.skip_priming = desc->skip_priming;
    state->pass.view_mask = desc->view_mask;
    if (!check_chains(desc, error) ||
        !(desc->render_pass ? copy_pass : copy_formats)(state, desc, &into, error))
        return false;
    copy_fixed_stages(state, desc, &into);
    copy_samples(state, desc->multisample, &into);
    return copy_dynamic(state, desc->dynamic, error) &&
           copy_constants(state, desc->specialization, error) && copy_input(state, desc, error) &&
           copy_blend(state, desc->color_blend, &into, error);
}

static void hash_libraries(kiln_vulkan_state *state) {
#define HASH(group) kiln_hash128(&state->group, sizeof state->group)
    const kiln_digest groups[KILN_LIBRARY_COUNT][4] = {
        [KILN_LIBRARY_INPUT] = {HASH(pass), HASH(input)},
        [KILN_LIBRARY_GEOMETRY] = {HASH(pass), HASH(constants), HASH(geometry)},
        [KILN_LIBRARY_FRAGMENT] = {HASH(pass), HASH(constants), HASH(samples), HASH(depth_stencil)},
        [KILN_LIBRARY_OUTPUT] = {HASH(pass), HASH(samples), HASH(output)}};
    for (int kind = 0; kind < KILN_LIBRARY_COUNT; kind++)
        state->library_keys[kind] = kiln_hash128(groups[kind], sizeof groups[kind]);
#undef HASH
}

static bool fill(void *state, const void *desc, kiln_error *error) {
    if (!copy_state(state, desc, error))
        return false;
    hash_libraries(state);
    return true;
}

bool kiln_vulkan_add_state(kiln_vulkan *vulkan, const kiln_vulkan_state_desc *desc, uint32_t *state,
                           kiln_error *error) {
    return kiln_states_add(&vulkan->states, desc->name, fill, desc, state, error);
}
