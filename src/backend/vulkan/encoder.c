/* The Vulkan encoder: one vkCmd call for each entry of the table. */
#include <shaderkiln/vulkan_encoder.h>

#include "core/error.h"

#include <stdio.h>

#define CORE_COMMANDS(X)                                                                           \
    X(BindPipeline)                                                                                \
    X(BindDescriptorSets)                                                                          \
    X(BindVertexBuffers)                                                                           \
    X(BindIndexBuffer)                                                                             \
    X(PushConstants)                                                                               \
    X(Draw)                                                                                        \
    X(DrawIndexed)                                                                                 \
    X(DrawIndirect)                                                                                \
    X(DrawIndexedIndirect)                                                                         \
    X(SetViewport)                                                                                 \
    X(SetScissor)                                                                                  \
    X(SetBlendConstants)                                                                           \
    X(SetDepthBias)                                                                                \
    X(SetLineWidth) X(SetStencilReference) X(SetStencilCompareMask) X(SetStencilWriteMask)

/* Core in 1.3, and before that the same with EXT on the end. */
#define EXTENDED_COMMANDS(X)                                                                       \
    X(SetFrontFace)                                                                                \
    X(SetCullMode)                                                                                 \
    X(SetPrimitiveTopology) X(SetDepthTestEnable) X(SetDepthWriteEnable) X(SetDepthCompareOp)

#define AS_INDEX(name) COMMAND_##name,
#define AS_NAME(name) "vkCmd" #name,
enum {
    CORE_COMMANDS(AS_INDEX) EXTENDED_COMMANDS(AS_INDEX) COMMAND_COUNT
};
_Static_assert(COMMAND_COUNT * sizeof(PFN_vkVoidFunction) <=
                   sizeof((kiln_vulkan_encoder *)0)->functions,
               "the encoder has a place for each command");
_Static_assert(sizeof(kiln_command) == sizeof(VkDrawIndexedIndirectCommand) &&
                   sizeof(kiln_plain_command) == sizeof(VkDrawIndirectCommand),
               "commands are laid out as Vulkan reads them");

#define CALL(vulkan, name, ...)                                                                    \
    ((PFN_vkCmd##name)(vulkan)->functions[COMMAND_##name])((vulkan)->commands, __VA_ARGS__)

static VkPipelineBindPoint bind_point(const kiln_layout *layout) {
    return layout->bind_point == KILN_BIND_RAY_TRACING ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
           : layout->bind_point == KILN_BIND_COMPUTE   ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                       : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

static void bind_pipeline(void *user, const kiln_pipeline_binding *pipeline) {
    const kiln_vulkan_encoder *vulkan = user;
    CALL(vulkan, BindPipeline, bind_point(&pipeline->layout), (VkPipeline)pipeline->handle);
}

static void bind_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    const kiln_vulkan_encoder *vulkan = user;
    VkDescriptorSet set = (VkDescriptorSet)group->handle;
    CALL(vulkan, BindDescriptorSets, bind_point(layout), (VkPipelineLayout)layout->handle,
         group->slot, 1, &set, group->offset_count, group->offsets);
}

static void bind_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    const kiln_vulkan_encoder *vulkan = user;
    VkBuffer buffer = (VkBuffer)range->handle;
    CALL(vulkan, BindVertexBuffers, slot, 1, &buffer, &range->offset);
}

static void bind_index_buffer(void *user, const kiln_buffer_range *range,
                              kiln_index_format format) {
    const kiln_vulkan_encoder *vulkan = user;
    CALL(vulkan, BindIndexBuffer, (VkBuffer)range->handle, range->offset,
         format == KILN_INDEX_UINT16 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
}

static void push_constants(void *user, const kiln_layout *layout, const kiln_push_constants *push) {
    const kiln_vulkan_encoder *vulkan = user;
    CALL(vulkan, PushConstants, (VkPipelineLayout)layout->handle, push->stages, push->offset,
         push->size, push->data);
}

static void set_extended(const kiln_vulkan_encoder *vulkan, kiln_dynamic_kind kind,
                         uint32_t number) {
    if (kind == KILN_DYNAMIC_FRONT_FACE)
        CALL(vulkan, SetFrontFace,
             number ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
    else if (kind == KILN_DYNAMIC_CULL_MODE)
        CALL(vulkan, SetCullMode, number);
    else if (kind == KILN_DYNAMIC_TOPOLOGY)
        CALL(vulkan, SetPrimitiveTopology, (VkPrimitiveTopology)number);
    else if (kind == KILN_DYNAMIC_DEPTH_TEST)
        CALL(vulkan, SetDepthTestEnable, number != 0);
    else if (kind == KILN_DYNAMIC_DEPTH_WRITE)
        CALL(vulkan, SetDepthWriteEnable, number != 0);
    else if (kind == KILN_DYNAMIC_DEPTH_COMPARE)
        CALL(vulkan, SetDepthCompareOp, (VkCompareOp)number);
}

static void set_dynamic(void *user, const kiln_dynamic *dynamic) {
    const kiln_vulkan_encoder *vulkan = user;
    const kiln_viewport *view = &dynamic->viewport;
    const kiln_scissor *cut = &dynamic->scissor;
    const kiln_depth_bias *bias = &dynamic->depth_bias;
    switch (dynamic->kind) {
    case KILN_DYNAMIC_VIEWPORT:
        CALL(vulkan, SetViewport, 0, 1,
             &(VkViewport){view->x, view->y, view->width, view->height, view->min_depth,
                           view->max_depth});
        break;
    case KILN_DYNAMIC_SCISSOR:
        CALL(vulkan, SetScissor, 0, 1, &(VkRect2D){{cut->x, cut->y}, {cut->width, cut->height}});
        break;
    case KILN_DYNAMIC_BLEND_CONSTANTS:
        CALL(vulkan, SetBlendConstants, dynamic->blend_constants);
        break;
    case KILN_DYNAMIC_DEPTH_BIAS:
        CALL(vulkan, SetDepthBias, bias->constant, bias->clamp, bias->slope);
        break;
    case KILN_DYNAMIC_LINE_WIDTH:
        CALL(vulkan, SetLineWidth, dynamic->line_width);
        break;
    case KILN_DYNAMIC_STENCIL_REFERENCE:
        CALL(vulkan, SetStencilReference, VK_STENCIL_FACE_FRONT_AND_BACK, dynamic->number);
        break;
    case KILN_DYNAMIC_STENCIL_COMPARE_MASK:
        CALL(vulkan, SetStencilCompareMask, VK_STENCIL_FACE_FRONT_AND_BACK, dynamic->number);
        break;
    case KILN_DYNAMIC_STENCIL_WRITE_MASK:
        CALL(vulkan, SetStencilWriteMask, VK_STENCIL_FACE_FRONT_AND_BACK, dynamic->number);
        break;
    default:
        if (vulkan->functions[COMMAND_SetFrontFace]) /* they come all together or not at all */
            set_extended(vulkan, dynamic->kind, dynamic->number);
    }
}

static void draw(void *user, const kiln_command *command, bool indexed) {
    const kiln_vulkan_encoder *vulkan = user;
    if (indexed)
        CALL(vulkan, DrawIndexed, command->indexed.index_count, command->indexed.instance_count,
             command->indexed.first_index, command->indexed.base_vertex,
             command->indexed.first_instance);
    else
        CALL(vulkan, Draw, command->plain.vertex_count, command->plain.instance_count,
             command->plain.first_vertex, command->plain.first_instance);
}

static void multi_draw(void *user, kiln_handle buffer, uint64_t offset, uint32_t count,
                       bool indexed) {
    const kiln_vulkan_encoder *vulkan = user;
    if (indexed)
        CALL(vulkan, DrawIndexedIndirect, (VkBuffer)buffer, offset, count, sizeof(kiln_command));
    else
        CALL(vulkan, DrawIndirect, (VkBuffer)buffer, offset, count, sizeof(kiln_command));
}

bool kiln_vulkan_encoder_init(kiln_vulkan_encoder *vulkan, const kiln_vulkan_encoder_desc *desc,
                              kiln_error *error) {
    static const char *const names[] = {CORE_COMMANDS(AS_NAME) EXTENDED_COMMANDS(AS_NAME)};
    if (!desc->device || !desc->get_device_proc_addr)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "a Vulkan encoder needs a device and its get_device_proc_addr");
    kiln_vulkan_encoder made = {0};
    for (int i = 0; i < COMMAND_COUNT; i++) {
        made.functions[i] = desc->get_device_proc_addr(desc->device, names[i]);
        if (made.functions[i])
            continue;
        if (i < COMMAND_SetFrontFace)
            return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "the device has no %s", names[i]);
        char name[64];
        snprintf(name, sizeof name, "%sEXT", names[i]);
        made.functions[i] = desc->get_device_proc_addr(desc->device, name);
    }
    if (desc->features && desc->limits && desc->features->multiDrawIndirect) {
        made.max_multi_draw = desc->limits->maxDrawIndirectCount;
        made.indirect_first_instance = desc->features->drawIndirectFirstInstance;
    }
    *vulkan = made;
    return true;
}

void kiln_vulkan_encoder_begin(kiln_vulkan_encoder *vulkan, VkCommandBuffer commands,
                               kiln_state *state) {
    vulkan->commands = commands;
    kiln_state_begin(state, &(kiln_encoder){
                                .user = vulkan,
                                .bind_pipeline = bind_pipeline,
                                .bind_group = bind_group,
                                .bind_vertex_buffer = bind_vertex_buffer,
                                .bind_index_buffer = bind_index_buffer,
                                .push_constants = push_constants,
                                .set_dynamic = set_dynamic,
                                .draw = draw,
                                .multi_draw = multi_draw,
                                .max_multi_draw = vulkan->max_multi_draw,
                                .indirect_first_instance = vulkan->indirect_first_instance,
                            });
}
