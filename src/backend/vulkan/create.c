/* Creating pipelines: whole, or linked from libraries. */
#include "backend/vulkan/backend.h"

#include "core/error.h"

/* A create info with all that it points to. */
typedef struct recipe {
    VkGraphicsPipelineCreateInfo info;
    VkPipelineShaderStageCreateInfo stages[KILN_MAX_STAGES];
    VkSpecializationInfo constants;
    VkVertexInputAttributeDescription attributes[KILN_MAX_ATTRIBUTES];
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineViewportStateCreateInfo viewport;
    VkPipelineMultisampleStateCreateInfo samples;
    VkPipelineColorBlendStateCreateInfo blend;
    VkPipelineDynamicStateCreateInfo dynamic;
    VkPipelineRenderingCreateInfo rendering;
    VkPipelineCreationFeedback feedback, stage_feedback[KILN_MAX_STAGES];
    VkPipelineCreationFeedbackCreateInfo ask_feedback;
} recipe;

static uint64_t vertex_inputs(const kiln_vulkan_object *object) {
    return object->stages & VK_SHADER_STAGE_VERTEX_BIT ? object->modules[0]->uses.inputs : 0;
}

static uint64_t location_bit(const VkVertexInputAttributeDescription *attribute) {
    return attribute->location < 64 ? (uint64_t)1 << attribute->location : 0;
}

bool kiln_vulkan_check_inputs(const kiln_vulkan_object *object, kiln_error *error) {
    const kiln_vulkan_state *state = object->state;
    uint64_t missing = vertex_inputs(object);
    if (state->host.amend || kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT))
        return true;
    for (uint32_t i = 0; i < state->input.attribute_count; i++) {
        const VkVertexInputAttributeDescription *attribute = &state->input.attributes[i];
        const bool two_locations = attribute->format >= VK_FORMAT_R64G64B64_UINT &&
                                   attribute->format <= VK_FORMAT_R64G64B64A64_SFLOAT;
        missing &= ~(location_bit(attribute) * (two_locations ? 3 : 1));
    }
    for (uint32_t location = 0; location < 64; location++)
        if (missing >> location & 1)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "the vertex stage reads location %u, for which the state's "
                             "vertex_input has no attribute",
                             location);
    return true;
}

static void write_stages(recipe *r, const kiln_vulkan_object *object) {
    const kiln_vulkan_state *state = object->state;
    r->constants = (VkSpecializationInfo){state->constants.count, state->constants.entries,
                                          state->constants.size, state->constants.data};
    for (uint32_t i = 0; i < object->module_count; i++)
        r->stages[i] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = object->modules[i]->stage,
            .module = object->modules[i]->module,
            .pName = object->modules[i]->uses.entry,
            .pSpecializationInfo = state->constants.count ? &r->constants : NULL};
}

/* One state serves variants that read different attributes; each is given only its own. */
static void write_input(recipe *r, const kiln_vulkan_object *object) {
    const kiln_vulkan_state *state = object->state;
    r->input = (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = state->input.binding_count,
        .pVertexBindingDescriptions = state->input.bindings,
        .pVertexAttributeDescriptions = r->attributes};
    for (uint32_t i = 0; i < state->input.attribute_count; i++)
        if (vertex_inputs(object) & location_bit(&state->input.attributes[i]))
            r->attributes[r->input.vertexAttributeDescriptionCount++] = state->input.attributes[i];
}

/* lavapipe keys a compiled vertex shader on every location up to its highest, and one that the
 * pipeline leaves out keeps whatever an earlier pipeline put there. The real draw would then
 * compile again after its priming, so each gap gets a one-byte attribute that nothing reads. */
static void fill_gaps(recipe *r, uint64_t inputs) {
    uint32_t *count = &r->input.vertexAttributeDescriptionCount;
    for (uint32_t location = 0; *count && location < KILN_MAX_ATTRIBUTES && inputs >> location;
         location++)
        if (!(inputs >> location & 1) && *count < KILN_MAX_ATTRIBUTES) {
            r->attributes[*count] = r->attributes[0];
            r->attributes[*count].format = VK_FORMAT_R8_UNORM;
            r->attributes[(*count)++].location = location;
        }
}

static void write_fixed_stages(recipe *r, const kiln_vulkan_state *state) {
    r->viewport = (VkPipelineViewportStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT),
        .scissorCount = kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR)};
    r->samples = state->samples.info;
    if ((state->samples.mask[0] & state->samples.mask[1]) != UINT32_MAX)
        r->samples.pSampleMask = state->samples.mask;
    r->blend = state->output.blend;
    r->blend.pAttachments = state->output.attachments;
    r->dynamic = (VkPipelineDynamicStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = state->pass.dynamic_count,
        .pDynamicStates = state->pass.dynamic};
    r->rendering =
        (VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                        .viewMask = state->pass.view_mask,
                                        .colorAttachmentCount = r->blend.attachmentCount,
                                        .pColorAttachmentFormats = state->output.color_formats,
                                        .depthAttachmentFormat = state->output.depth_format,
                                        .stencilAttachmentFormat = state->output.stencil_format};
}

/* Describes the whole pipeline. A library ignores the state that belongs to others. */
static void write_recipe(const kiln_vulkan *vulkan, recipe *r, const kiln_vulkan_object *object) {
    const kiln_vulkan_state *state = object->state;
    const bool tessellates = object->stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    write_stages(r, object);
    write_input(r, object);
    if (vulkan->driver == VK_DRIVER_ID_MESA_LLVMPIPE && !state->host.amend)
        fill_gaps(r, vertex_inputs(object));
    write_fixed_stages(r, state);
    r->info = (VkGraphicsPipelineCreateInfo){
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = state->pass.render_pass ? NULL : &r->rendering,
        .stageCount = object->module_count,
        .pStages = r->stages,
        .pVertexInputState = &r->input,
        .pInputAssemblyState = &state->input.assembly,
        .pTessellationState = tessellates ? &state->geometry.tessellation : NULL,
        .pViewportState = &r->viewport,
        .pRasterizationState = &state->geometry.rasterization,
        .pMultisampleState = &r->samples,
        .pDepthStencilState = &state->depth_stencil,
        .pColorBlendState = &r->blend,
        .pDynamicState = &r->dynamic,
        .layout = object->layout,
        .renderPass = state->pass.render_pass,
        .subpass = state->pass.subpass,
        .basePipelineIndex = -1};
}

/* Puts a request for the driver's account of its cache in front of `chain`. */
static const void *ask_feedback(const kiln_vulkan *vulkan, recipe *r, uint32_t stage_count,
                                const void *chain) {
    r->feedback.flags = 0;
    r->ask_feedback = (VkPipelineCreationFeedbackCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, chain, &r->feedback, stage_count,
        r->stage_feedback};
    for (const VkBaseInStructure *at = chain; at; at = at->pNext)
        if (at->sType == r->ask_feedback.sType)
            return chain;
    return vulkan->version >= VK_API_VERSION_1_3 && stage_count && stage_count <= KILN_MAX_STAGES
               ? &r->ask_feedback
               : chain;
}

static void count_compile(kiln_vulkan *vulkan, kiln_vulkan_object *object, const recipe *r) {
    const VkFlags hit = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT |
                        VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
    object->compiled |= (r->feedback.flags & hit) != hit;
    kiln_lock(&vulkan->mutex);
    vulkan->stats.compiles++;
    vulkan->stats.cache_hits += (r->feedback.flags & hit) == hit;
    kiln_unlock(&vulkan->mutex);
}

static bool create_graphics(kiln_vulkan *vulkan, kiln_vulkan_object *object, recipe *r,
                            VkPipeline *pipeline, kiln_error *error) {
    r->info.pNext = ask_feedback(vulkan, r, r->info.stageCount, r->info.pNext);
    const bool created =
        KILN_VK(vulkan, error, CreateGraphicsPipelines, vulkan->caches[object->cache].handle, 1,
                &r->info, vulkan->callbacks, pipeline);
    if (created && r->info.stageCount)
        count_compile(vulkan, object, r);
    return created;
}

static bool create_compute(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error) {
    const kiln_vulkan_state *state = object->state;
    recipe r;
    write_stages(&r, object);
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = r.stages[0],
                                        .layout = object->layout,
                                        .basePipelineIndex = -1};
    if (state->host.amend)
        state->host.amend(state->host.user, NULL, &info);
    object->layout = info.layout;
    info.pNext = ask_feedback(vulkan, &r, 1, info.pNext);
    const bool created =
        KILN_VK(vulkan, error, CreateComputePipelines, vulkan->caches[object->cache].handle, 1,
                &info, vulkan->callbacks, &object->pipeline);
    if (created)
        count_compile(vulkan, object, &r);
    return created;
}

static bool check_target(const kiln_vulkan *vulkan, const kiln_vulkan_state *state,
                         kiln_error *error) {
    return state->pass.render_pass || vulkan->vk.CmdBeginRendering ||
           KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                     "the state has no render pass, and dynamic rendering needs an api_version of "
                     "1.3 or VK_KHR_dynamic_rendering");
}

bool kiln_vulkan_create_whole(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error) {
    const kiln_vulkan_state *state = object->state;
    bool created;
    if (object->stages == VK_SHADER_STAGE_COMPUTE_BIT) {
        created = create_compute(vulkan, object, error);
    } else {
        recipe r;
        write_recipe(vulkan, &r, object);
        if (state->host.amend)
            state->host.amend(state->host.user, &r.info, NULL);
        object->layout = r.info.layout;
        created = check_target(vulkan, state, error) &&
                  create_graphics(vulkan, object, &r, &object->pipeline, error);
    }
    if (object->reflected && object->reflected->handle != object->layout)
        object->reflected = kiln_vulkan_find_layout(vulkan, object->layout);
    return created;
}

/* ---- Libraries ---- */

static kiln_digest library_key(const kiln_vulkan_object *object, kiln_library_kind kind) {
    const bool has_code = kind == KILN_LIBRARY_GEOMETRY || kind == KILN_LIBRARY_FRAGMENT;
    kiln_digest words[2 + KILN_MAX_STAGES] = {object->state->library_keys[kind],
                                              {kind, has_code ? (uint64_t)object->layout
                                                     : kind == KILN_LIBRARY_INPUT
                                                         ? vertex_inputs(object)
                                                         : 0}};
    for (uint32_t i = 0; has_code && i < object->module_count; i++)
        if ((object->modules[i]->stage == VK_SHADER_STAGE_FRAGMENT_BIT) ==
            (kind == KILN_LIBRARY_FRAGMENT))
            words[2 + i] = object->modules[i]->node.key;
    return kiln_hash128(words, sizeof words);
}

static bool create_library(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_library_kind kind,
                           kiln_error *error) {
    static const VkGraphicsPipelineLibraryFlagsEXT flags[KILN_LIBRARY_COUNT] = {
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    recipe r;
    write_recipe(vulkan, &r, object);
    if (kind == KILN_LIBRARY_GEOMETRY) {
        r.rendering = (VkPipelineRenderingCreateInfo){.sType = r.rendering.sType,
                                                      .viewMask = r.rendering.viewMask};
        r.info.stageCount--;
    } else if (kind == KILN_LIBRARY_FRAGMENT) {
        r.info.pStages += r.info.stageCount - 1;
        r.info.stageCount = 1;
    } else {
        r.info.pStages = NULL;
        r.info.stageCount = 0;
        r.info.layout = VK_NULL_HANDLE;
    }
    const VkGraphicsPipelineLibraryCreateInfoEXT library = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, (void *)r.info.pNext,
        flags[kind]};
    r.info.pNext = &library;
    r.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return create_graphics(vulkan, object, &r, &object->libraries[kind]->library, error);
}

static bool link_libraries(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error) {
    VkPipeline handles[KILN_LIBRARY_COUNT];
    for (kiln_library_kind kind = 0; kind < KILN_LIBRARY_COUNT; kind++) {
        if (!object->libraries[kind]->library && !create_library(vulkan, object, kind, error))
            return false;
        handles[kind] = object->libraries[kind]->library;
    }
    const VkPipelineLibraryCreateInfoKHR libraries = {
        VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, KILN_LIBRARY_COUNT, handles};
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &libraries,
        .pMultisampleState = &object->state->samples.info, /* ignored, but some layers want it */
        .layout = object->layout,
        .renderPass = object->state->pass.render_pass,
        .subpass = object->state->pass.subpass,
        .basePipelineIndex = -1};
    return KILN_VK(vulkan, error, CreateGraphicsPipelines, VK_NULL_HANDLE, 1, &info,
                   vulkan->callbacks, &object->pipeline);
}

kiln_outcome kiln_vulkan_create_draft(kiln_vulkan *vulkan, kiln_vulkan_object *object,
                                      uint32_t worker, uint32_t *awaits, kiln_error *error) {
    kiln_digest keys[KILN_LIBRARY_COUNT];
    if (!check_target(vulkan, object->state, error))
        return KILN_OUTCOME_FAILED;
    for (kiln_library_kind kind = 0; kind < KILN_LIBRARY_COUNT; kind++)
        keys[kind] = library_key(object, kind);
    const kiln_outcome outcome = kiln_parts_acquire(vulkan, keys, KILN_LIBRARY_COUNT, worker,
                                                    object->libraries, awaits, error);
    return outcome == KILN_OUTCOME_DONE
               ? kiln_vulkan_outcome(vulkan, link_libraries(vulkan, object, error))
               : outcome;
}
