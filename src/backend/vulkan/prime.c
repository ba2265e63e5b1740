/* Priming: one draw that touches no pixel, for drivers that compile at a pipeline's first draw.
 *
 * On lavapipe an empty scissor still compiles both stages, and a draw of no vertices does not. */
#include "backend/vulkan/stand_ins.h"

#include "core/error.h"
#include "core/memory.h"

struct kiln_priming {
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps;
    VkDescriptorPool descriptors;
    VkFramebuffer framebuffer;
    bool submitted;
};

static const VkRect2D whole_target = {{0, 0}, {KILN_STAND_IN_SIZE, KILN_STAND_IN_SIZE}};

/* ---- The pass ---- */

static bool begin_render_pass(kiln_vulkan *vulkan, const kiln_vulkan_state *state,
                              kiln_priming *priming, kiln_error *error) {
    static const VkClearValue clears[KILN_MAX_ATTACHMENTS] = {{{{0}}}};
    VkImageView views[KILN_MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < state->pass.attachment_count; i++)
        if (!kiln_stand_in_attachment(vulkan, priming->commands, &state->pass.attachments[i], i,
                                      state->pass.view_mask, &views[i], error))
            return false;
    const VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                          .renderPass = state->pass.render_pass,
                                          .attachmentCount = state->pass.attachment_count,
                                          .pAttachments = views,
                                          .width = KILN_STAND_IN_SIZE,
                                          .height = KILN_STAND_IN_SIZE,
                                          .layers = 1};
    if (!KILN_VK_CREATE(vulkan, error, Framebuffer, &info, &priming->framebuffer))
        return false;
    const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                         .renderPass = state->pass.render_pass,
                                         .framebuffer = priming->framebuffer,
                                         .renderArea = whole_target,
                                         .clearValueCount = state->pass.attachment_count,
                                         .pClearValues = clears};
    vulkan->vk.CmdBeginRenderPass(priming->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t i = 0; i < state->pass.subpass; i++)
        vulkan->vk.CmdNextSubpass(priming->commands, VK_SUBPASS_CONTENTS_INLINE);
    return true;
}

static bool begin_rendering(kiln_vulkan *vulkan, const kiln_vulkan_state *state,
                            VkCommandBuffer commands, kiln_error *error) {
    const uint32_t colors = state->output.blend.attachmentCount;
    const VkFormat depth = state->output.depth_format, stencil = state->output.stencil_format;
    VkRenderingAttachmentInfo attachments[KILN_VULKAN_MAX_COLORS + 1];
    for (uint32_t i = 0; i <= colors; i++) {
        const VkAttachmentDescription description = {
            .format = i < colors ? state->output.color_formats[i]
                      : depth    ? depth
                                 : stencil,
            .samples = state->samples.info.rasterizationSamples,
            .initialLayout = VK_IMAGE_LAYOUT_GENERAL};
        attachments[i] =
            (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                        .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE};
        if (description.format &&
            !kiln_stand_in_attachment(vulkan, commands, &description, i, state->pass.view_mask,
                                      &attachments[i].imageView, error))
            return false;
    }
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = whole_target,
                                  .layerCount = 1,
                                  .viewMask = state->pass.view_mask,
                                  .colorAttachmentCount = colors,
                                  .pColorAttachments = attachments,
                                  .pDepthAttachment = depth ? &attachments[colors] : NULL,
                                  .pStencilAttachment = stencil ? &attachments[colors] : NULL};
    vulkan->vk.CmdBeginRendering(commands, &info);
    return true;
}

static void end_pass(const kiln_vulkan *vulkan, const kiln_vulkan_state *state,
                     VkCommandBuffer commands) {
    if (!state->pass.render_pass) {
        vulkan->vk.CmdEndRendering(commands);
        return;
    }
    for (uint32_t i = state->pass.subpass + 1; i < state->pass.subpass_count; i++)
        vulkan->vk.CmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    vulkan->vk.CmdEndRenderPass(commands);
}

/* ---- State ---- */

static void set_stencil(const kiln_vulkan_calls *vk, VkCommandBuffer commands, VkDynamicState kind,
                        VkStencilFaceFlags face, const VkStencilOpState *op) {
    if (kind == VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK)
        vk->CmdSetStencilCompareMask(commands, face, op->compareMask);
    else if (kind == VK_DYNAMIC_STATE_STENCIL_WRITE_MASK)
        vk->CmdSetStencilWriteMask(commands, face, op->writeMask);
    else if (kind == VK_DYNAMIC_STATE_STENCIL_REFERENCE)
        vk->CmdSetStencilReference(commands, face, op->reference);
    else
        vk->CmdSetStencilOp(commands, face, op->failOp, op->passOp, op->depthFailOp, op->compareOp);
}

/* Gives a dynamic state its value from the description. False for one that is not core Vulkan. */
static bool set_dynamic(const kiln_vulkan_calls *vk, VkCommandBuffer commands,
                        const kiln_vulkan_state *state, VkDynamicState kind) {
    const VkPipelineRasterizationStateCreateInfo *raster = &state->geometry.rasterization;
    const VkPipelineDepthStencilStateCreateInfo *depth = &state->depth_stencil;
    const VkViewport viewport = {0, 0, KILN_STAND_IN_SIZE, KILN_STAND_IN_SIZE, 0, 1};
#define SET(name, call, ...)                                                                       \
    case VK_DYNAMIC_STATE_##name:                                                                  \
        if (vk->CmdSet##call)                                                                      \
            vk->CmdSet##call(commands, __VA_ARGS__);                                               \
        return vk->CmdSet##call != NULL
    switch (kind) {
        SET(VIEWPORT, Viewport, 0, 1, &viewport);
        SET(VIEWPORT_WITH_COUNT, ViewportWithCount, 1, &viewport);
        SET(LINE_WIDTH, LineWidth, raster->lineWidth);
        SET(DEPTH_BIAS, DepthBias, raster->depthBiasConstantFactor, raster->depthBiasClamp,
            raster->depthBiasSlopeFactor);
        SET(BLEND_CONSTANTS, BlendConstants, state->output.blend.blendConstants);
        SET(DEPTH_BOUNDS, DepthBounds, depth->minDepthBounds, depth->maxDepthBounds);
        SET(CULL_MODE, CullMode, raster->cullMode);
        SET(FRONT_FACE, FrontFace, raster->frontFace);
        SET(PRIMITIVE_TOPOLOGY, PrimitiveTopology, state->input.assembly.topology);
        SET(DEPTH_TEST_ENABLE, DepthTestEnable, depth->depthTestEnable);
        SET(DEPTH_WRITE_ENABLE, DepthWriteEnable, depth->depthWriteEnable);
        SET(DEPTH_COMPARE_OP, DepthCompareOp, depth->depthCompareOp);
        SET(DEPTH_BOUNDS_TEST_ENABLE, DepthBoundsTestEnable, depth->depthBoundsTestEnable);
        SET(STENCIL_TEST_ENABLE, StencilTestEnable, depth->stencilTestEnable);
        SET(RASTERIZER_DISCARD_ENABLE, RasterizerDiscardEnable, raster->rasterizerDiscardEnable);
        SET(DEPTH_BIAS_ENABLE, DepthBiasEnable, raster->depthBiasEnable);
        SET(PRIMITIVE_RESTART_ENABLE, PrimitiveRestartEnable,
            state->input.assembly.primitiveRestartEnable);
    case VK_DYNAMIC_STATE_STENCIL_OP:
        if (!vk->CmdSetStencilOp)
            return false;
        /* fall through */
    case VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK:
    case VK_DYNAMIC_STATE_STENCIL_WRITE_MASK:
    case VK_DYNAMIC_STATE_STENCIL_REFERENCE:
        set_stencil(vk, commands, kind, VK_STENCIL_FACE_FRONT_BIT, &depth->front);
        set_stencil(vk, commands, kind, VK_STENCIL_FACE_BACK_BIT, &depth->back);
        return true;
    default: /* these three are set with the draw */
        return kind == VK_DYNAMIC_STATE_SCISSOR ||
               (vk->CmdSetScissorWithCount &&
                (kind == VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT ||
                 kind == VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE));
    }
#undef SET
}

static bool set_graphics_state(const kiln_vulkan *vulkan, VkCommandBuffer commands,
                               const kiln_vulkan_state *state, VkBuffer zeros, kiln_error *error) {
    for (uint32_t i = 0; i < state->pass.dynamic_count; i++)
        if (!set_dynamic(&vulkan->vk, commands, state, state->pass.dynamic[i]) && !state->host.bind)
            return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                             "the priming draw cannot set dynamic state %d; give the state `bind` "
                             "or `skip_priming`",
                             state->pass.dynamic[i]);
    const bool strides =
        vulkan->vk.CmdBindVertexBuffers2 &&
        kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
    for (uint32_t i = 0; i < state->input.binding_count; i++) {
        const VkDeviceSize offset = 0, stride = state->input.bindings[i].stride;
        const uint32_t slot = state->input.bindings[i].binding;
        if (strides)
            vulkan->vk.CmdBindVertexBuffers2(commands, slot, 1, &zeros, &offset, NULL, &stride);
        else
            vulkan->vk.CmdBindVertexBuffers(commands, slot, 1, &zeros, &offset);
    }
    return true;
}

static bool bind_resources(kiln_vulkan *vulkan, const kiln_vulkan_object *object,
                           VkPipelineBindPoint point, kiln_error *error) {
    static const uint32_t zeros[32] = {0};
    const kiln_vulkan_layout *layout = object->reflected;
    const kiln_vulkan_state *state = object->state;
    kiln_priming *priming = object->priming;
    for (uint32_t at = 0; layout && at < layout->push_constant_bytes; at += sizeof zeros) {
        const uint32_t left = layout->push_constant_bytes - at;
        vulkan->vk.CmdPushConstants(priming->commands, layout->handle, VK_SHADER_STAGE_ALL, at,
                                    left < sizeof zeros ? left : sizeof zeros, zeros);
    }
    if (state->host.bind) {
        state->host.bind(state->host.user, priming->commands, point, object->layout);
        return true;
    }
    uint32_t resources = 0, constants = 0;
    for (uint32_t i = 0; i < object->module_count; i++) {
        resources += object->modules[i]->uses.resource_count;
        constants += object->modules[i]->uses.push_constant_bytes;
    }
    if (!layout && (resources || constants))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "this driver needs a priming draw, and the layout is the host's own; give "
                         "the state `bind` or `skip_priming`");
    return !resources || kiln_stand_in_sets(vulkan, priming->commands, object, point,
                                            &priming->descriptors, error);
}

/* ---- The draw ---- */

static bool record_draw(kiln_vulkan *vulkan, const kiln_vulkan_object *object, kiln_error *error) {
    const kiln_vulkan_state *state = object->state;
    VkCommandBuffer commands = object->priming->commands;
    const bool compute = object->stages == VK_SHADER_STAGE_COMPUTE_BIT;
    const VkPipelineBindPoint point =
        compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkBuffer zeros;
    if (!kiln_stand_in_buffer(vulkan, commands, &zeros, error))
        return false;
    vulkan->vk.CmdBindPipeline(commands, point, object->pipeline);
    if (compute) {
        if (!bind_resources(vulkan, object, point, error))
            return false;
        vulkan->vk.CmdDispatch(commands, 0, 0, 0);
        return true;
    }
    if (!set_graphics_state(vulkan, commands, state, zeros, error) ||
        !bind_resources(vulkan, object, point, error) ||
        !(state->pass.render_pass ? begin_render_pass(vulkan, state, object->priming, error)
                                  : begin_rendering(vulkan, state, commands, error)))
        return false;
    const VkRect2D nothing = {{0, 0}, {0, 0}};
    if (kiln_vulkan_is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR) ||
        !vulkan->vk.CmdSetScissorWithCount)
        vulkan->vk.CmdSetScissor(commands, 0, 1, &nothing);
    else
        vulkan->vk.CmdSetScissorWithCount(commands, 1, &nothing);
    /* Six vertices make a primitive in every topology but a larger patch. */
    const uint32_t patch = state->geometry.tessellation.patchControlPoints;
    vulkan->vk.CmdDraw(commands, patch > 6 ? patch : 6, 1, 0, 0);
    end_pass(vulkan, state, commands);
    return true;
}

static bool create_objects(kiln_vulkan *vulkan, kiln_priming *priming, kiln_error *error) {
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                          vulkan->desc.queue_family};
    if (!vulkan->command_pool &&
        !KILN_VK_CREATE(vulkan, error, CommandPool, &pool, &vulkan->command_pool))
        return false;
    const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  NULL, vulkan->command_pool,
                                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = 2};
    return KILN_VK(vulkan, error, AllocateCommandBuffers, &commands, &priming->commands) &&
           KILN_VK_CREATE(vulkan, error, Fence, &fence, &priming->fence) &&
           (!vulkan->timestamp_bits ||
            KILN_VK_CREATE(vulkan, error, QueryPool, &queries, &priming->timestamps));
}

static void stamp(const kiln_vulkan *vulkan, const kiln_priming *priming, uint32_t query) {
    if (!priming->timestamps)
        return;
    vulkan->vk.CmdResetQueryPool(priming->commands, priming->timestamps, query, 1);
    vulkan->vk.CmdWriteTimestamp(priming->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                 priming->timestamps, query);
}

static bool record_and_submit(kiln_vulkan *vulkan, const kiln_vulkan_object *object,
                              kiln_error *error) {
    const kiln_vulkan_desc *desc = &vulkan->desc;
    kiln_priming *priming = object->priming;
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!kiln_vulkan_check(vulkan, vulkan->vk.BeginCommandBuffer(priming->commands, &begin),
                           "vkBeginCommandBuffer", error))
        return false;
    stamp(vulkan, priming, 0);
    if (!record_draw(vulkan, object, error))
        return false;
    stamp(vulkan, priming, 1);
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &priming->commands};
    priming->submitted =
        kiln_vulkan_check(vulkan, vulkan->vk.EndCommandBuffer(priming->commands),
                          "vkEndCommandBuffer", error) &&
        kiln_vulkan_check(vulkan,
                          desc->submit
                              ? desc->submit(desc->user, &submit, priming->fence)
                              : vulkan->vk.QueueSubmit(desc->queue, 1, &submit, priming->fence),
                          "vkQueueSubmit", error);
    return priming->submitted;
}

kiln_outcome kiln_vulkan_prime(void *user, kiln_compiled *compiled, kiln_error *error) {
    kiln_vulkan *vulkan = user;
    kiln_vulkan_object *object = compiled->object;
    object->priming =
        kiln_allocate_zeroed(&vulkan->desc.allocator, 1, sizeof *object->priming, error);
    return kiln_vulkan_outcome(vulkan, object->priming &&
                                           create_objects(vulkan, object->priming, error) &&
                                           record_and_submit(vulkan, object, error));
}

static uint32_t elapsed_us(const kiln_vulkan *vulkan, const kiln_priming *priming) {
    uint64_t ticks[2];
    if (!priming->timestamps ||
        vulkan->vk.GetQueryPoolResults(vulkan->device, priming->timestamps, 0, 2, sizeof ticks,
                                       ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
        return 0;
    const uint64_t span = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - vulkan->timestamp_bits);
    const double us = (double)span * vulkan->properties.limits.timestampPeriod / 1000;
    return us < UINT32_MAX ? (uint32_t)us : UINT32_MAX;
}

kiln_outcome kiln_vulkan_poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                              kiln_error *error) {
    kiln_vulkan *vulkan = user;
    kiln_vulkan_object *object = compiled->object;
    const uint64_t ns = timeout_us < INT64_MAX / 1000 ? (uint64_t)timeout_us * 1000 : UINT64_MAX;
    const VkResult result =
        vulkan->vk.WaitForFences(vulkan->device, 1, &object->priming->fence, VK_TRUE, ns);
    if (result == VK_TIMEOUT)
        return KILN_OUTCOME_PENDING;
    if (!kiln_vulkan_check(vulkan, result, "vkWaitForFences", error))
        return kiln_vulkan_outcome(vulkan, false);
    compiled->prime_us = elapsed_us(vulkan, object->priming);
    kiln_vulkan_end_priming(vulkan, object);
    kiln_lock(&vulkan->mutex);
    vulkan->stats.primed++;
    kiln_unlock(&vulkan->mutex);
    return KILN_OUTCOME_DONE;
}

void kiln_vulkan_end_priming(kiln_vulkan *vulkan, kiln_vulkan_object *object) {
    const kiln_vulkan_calls *vk = &vulkan->vk;
    kiln_priming *priming = object->priming;
    if (!priming)
        return;
    if (priming->submitted)
        vk->WaitForFences(vulkan->device, 1, &priming->fence, VK_TRUE, UINT64_MAX);
    if (priming->commands)
        vk->FreeCommandBuffers(vulkan->device, vulkan->command_pool, 1, &priming->commands);
    vk->DestroyFence(vulkan->device, priming->fence, vulkan->callbacks);
    vk->DestroyQueryPool(vulkan->device, priming->timestamps, vulkan->callbacks);
    vk->DestroyDescriptorPool(vulkan->device, priming->descriptors, vulkan->callbacks);
    vk->DestroyFramebuffer(vulkan->device, priming->framebuffer, vulkan->callbacks);
    kiln_release(&vulkan->desc.allocator, priming, 1, sizeof *priming);
    object->priming = NULL;
}
