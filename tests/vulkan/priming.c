/* Priming draws: they are valid for any state and resource, and ready waits for them. */
#include "vulkan/fixture.h"

TEST(stand_ins_cover_every_common_kind_of_resource) {
    fixture *f = fixture_started();
    fixture_warm_one(f, "resources", NULL, (kiln_vulkan_state_desc){OFFSCREEN});
    assert_int_equal(tap.draws, 1);
    assert_int_equal(kiln_vulkan_describe(f->vulkan).primed, 1);
    fixture_close(f);
}

TEST(any_target_and_all_core_dynamic_state_can_be_primed) {
    fixture *f = fixture_started();
    VkDynamicState kinds[32] = {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
                                VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
                                VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE};
    uint32_t count = 3;
    for (int kind = VK_DYNAMIC_STATE_LINE_WIDTH; kind <= VK_DYNAMIC_STATE_STENCIL_REFERENCE; kind++)
        kinds[count++] = (VkDynamicState)kind;
    for (int kind = VK_DYNAMIC_STATE_CULL_MODE; kind <= VK_DYNAMIC_STATE_STENCIL_OP; kind++)
        kinds[count++] = (VkDynamicState)kind;
    const VkPipelineDynamicStateCreateInfo dynamic = {.dynamicStateCount = count,
                                                      .pDynamicStates = kinds};
    const VkPipelineMultisampleStateCreateInfo four = {.rasterizationSamples =
                                                           VK_SAMPLE_COUNT_4_BIT};
    const VkPipelineInputAssemblyStateCreateInfo lines = {.topology =
                                                              VK_PRIMITIVE_TOPOLOGY_LINE_STRIP};
    const VkFormat both = VK_FORMAT_D32_SFLOAT_S8_UINT;
    kiln_vulkan_state_desc descs[] = {
        {OFFSCREEN, .dynamic = &dynamic},
        {OFFSCREEN, .multisample = &four, .input_assembly = &lines},
        {.color_formats = {VK_FORMAT_R16G16B16A16_SFLOAT},
         .depth_format = both,
         .stencil_format = both},
        {.color_formats = {HOST_COLOR_FORMAT, VK_FORMAT_UNDEFINED, HOST_COLOR_FORMAT},
         .stencil_format = both}};
    for (uint32_t i = 0; i < HOST_COUNT(descs); i++) {
        descs[i].vertex_input = &fixture_mesh_input;
        fixture_warm_one(f, "mesh", "TINTED", descs[i]);
    }
    assert_int_equal(tap.draws, HOST_COUNT(descs));
    fixture_close(f);
}

TEST(lavapipe_is_given_no_gaps_between_attributes_so_that_priming_lasts) {
    fixture *f = fixture_started();
    const kiln_vulkan_state_desc desc = {OFFSCREEN, .vertex_input = &fixture_mesh_input};
    fixture_warm_one(f, "mesh", NULL, desc);
    assert_int_equal(tap.locations, 0x1);
    fixture_warm_one(f, "mesh", "TINTED", desc);
    assert_int_equal(tap.locations, strstr(f->gpu->properties.deviceName, "llvmpipe") ? 0xf : 0x9);
    fixture_close(f);
}

/* A queue that holds its one submission until the test lets it through. */
typedef struct held_submit {
    VkCommandBuffer commands;
    VkFence fence;
} held_submit;

static VkResult hold(void *user, const VkSubmitInfo *info, VkFence fence) {
    *(held_submit *)user = (held_submit){info->pCommandBuffers[0], fence};
    return VK_SUCCESS;
}

TEST(ready_includes_the_fence_and_frames_do_not_block_on_it) {
    fixture *f = fixture_open();
    held_submit held = {0};
    f->vulkan_desc.submit = hold;
    f->vulkan_desc.user = &held;
    assert_true(fixture_start(f));
    const kiln_item item =
        fixture_item(f, "flat", "RED", fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN}));
    assert_true(fixture_begin(f, &item, 1));
    for (int frame = 0; frame < 10; frame++)
        assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, NULL, NULL));
    assert_non_null(held.fence);
    EXPECT_PROGRESS(f->catalog, f->ticket, 0, 0, false);

    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &held.commands};
    HOST_CHECK(vkQueueSubmit(f->gpu->queue, 1, &info, held.fence));
    HOST_CHECK(vkQueueWaitIdle(f->gpu->queue));
    assert_true(kiln_warmup_frame(f->warmup, 0, NULL, NULL));
    EXPECT_PROGRESS(f->catalog, f->ticket, 1, 0, true);
    fixture_close(f);
}

TEST(a_catalog_can_go_while_its_priming_runs) {
    fixture *f = fixture_started();
    const kiln_item item =
        fixture_item(f, "flat", "RED", fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN}));
    assert_true(fixture_begin(f, &item, 1));
    while (!tap.draws)
        assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, NULL, NULL));
    kiln_catalog_destroy(f->catalog);
    fixture_settle(f);
    assert_int_equal(kiln_vulkan_describe(f->vulkan).pipelines, 0);
    fixture_close(f);
}

TEST(priming_can_be_turned_off) {
    fixture *f = fixture_open();
    f->vulkan_desc.priming = KILN_CHOICE_OFF;
    f->vulkan_desc.queue = VK_NULL_HANDLE;
    assert_true(fixture_start(f));
    assert_int_equal(
        fixture_draw(f, fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN})),
        RED);
    assert_int_equal(tap.draws, 0);
    fixture_close(f);
}

static void bind_set(void *user, VkCommandBuffer commands, VkPipelineBindPoint point,
                     VkPipelineLayout layout) {
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, user, 0, NULL);
}

TEST(the_hosts_own_layout_is_primed_with_the_hosts_own_sets) {
    fixture *f = fixture_started();
    VkDevice device = f->gpu->device;
    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_FRAGMENT_BIT, NULL}};
    VkDescriptorSetLayout set_layout;
    HOST_CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1,
                                             .pSetLayouts = &set_layout};
    kiln_vulkan_state_desc desc = {OFFSCREEN};
    HOST_CHECK(vkCreatePipelineLayout(device, &info, NULL, &desc.layout));
    assert_null(kiln_vulkan_find_layout(f->vulkan, desc.layout));
    const kiln_item item = fixture_item(f, "resources", "KIND=CLASH", fixture_state(f, desc));
    assert_false(fixture_try(f, &item, 1));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "give the state `bind` or `skip_priming`");

    const host_buffer green =
        host_buffer_upload(f->gpu, (float[]){0, 1, 0, 1}, 16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    VkDescriptorSet set = host_set_create(f->gpu, set_layout);
    host_set_buffer(f->gpu, set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, green.buffer);
    desc.user = &set;
    for (int skip = 0; skip < 2; skip++) {
        desc.bind = skip ? NULL : bind_set;
        desc.skip_priming = skip;
        const kiln_pipeline pipeline = fixture_warm_one(f, "resources", "KIND=CLASH", desc);
        bind_set(&set, fixture_begin_draw(f, pipeline), VK_PIPELINE_BIND_POINT_GRAPHICS,
                 kiln_vulkan_pipeline_layout(pipeline));
        assert_int_equal(fixture_end_draw(f), GREEN);
        assert_int_equal(tap.draws, 1);
    }
    fixture_stop(f);
    host_buffer_destroy(f->gpu, &green);
    vkDestroyPipelineLayout(device, desc.layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    fixture_close(f);
}

TEST(an_input_attachment_has_no_stand_in_and_says_so) {
    fixture *f = fixture_started();
    const VkAttachmentReference general = {0, VK_IMAGE_LAYOUT_GENERAL};
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){.format = HOST_COLOR_FORMAT,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .initialLayout = general.layout,
                                                   .finalLayout = general.layout},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){0, VK_PIPELINE_BIND_POINT_GRAPHICS, 1, &general, 1,
                                              &general, NULL, NULL, 0, NULL}};
    kiln_vulkan_state_desc desc = {.render_pass_info = &info};
    HOST_CHECK(vkCreateRenderPass(f->gpu->device, &info, NULL, &desc.render_pass));
    const kiln_item item = fixture_item(f, "resources", "KIND=SUBPASS", fixture_state(f, desc));
    assert_false(fixture_try(f, &item, 1));
    expect_error(&f->error, KILN_ERROR_UNSUPPORTED, "no stand-in for set 0, binding 0");
    fixture_stop(f);
    vkDestroyRenderPass(f->gpu->device, desc.render_pass, NULL);
    fixture_close(f);
}

TEST(dynamic_state_that_the_device_cannot_set_fails_the_item) {
    static const struct {
        VkDynamicState kind;
        const char *function;
    } cases[] = {{VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, "vkCmdSetViewportWithCount"},
                 {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, "vkCmdSetScissorWithCount"},
                 {VK_DYNAMIC_STATE_CULL_MODE, "vkCmdSetCullMode"},
                 {VK_DYNAMIC_STATE_FRONT_FACE, "vkCmdSetFrontFace"},
                 {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, "vkCmdSetPrimitiveTopology"},
                 {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, "vkCmdSetDepthTestEnable"},
                 {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, "vkCmdSetDepthWriteEnable"},
                 {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, "vkCmdSetDepthCompareOp"},
                 {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, "vkCmdSetDepthBoundsTestEnable"},
                 {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, "vkCmdSetStencilTestEnable"},
                 {VK_DYNAMIC_STATE_STENCIL_OP, "vkCmdSetStencilOp"},
                 {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, "vkCmdSetRasterizerDiscardEnable"},
                 {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, "vkCmdSetDepthBiasEnable"},
                 {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, "vkCmdSetPrimitiveRestartEnable"}};
    fixture *f = fixture_open();
    for (uint32_t i = 0; i < HOST_COUNT(cases); i++) {
        const VkPipelineDynamicStateCreateInfo dynamic = {.dynamicStateCount = 1,
                                                          .pDynamicStates = &cases[i].kind};
        tap.hidden = cases[i].function;
        assert_true(fixture_start(f));
        const kiln_item item = fixture_item(
            f, "flat", "RED",
            fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN, .dynamic = &dynamic}));
        expect_refusal(fixture_try(f, &item, 1), &f->error, KILN_ERROR_UNSUPPORTED,
                       "cannot set dynamic state");
        fixture_stop(f);
    }
    assert_int_equal(tap.draws, 0);
    fixture_close(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stand_ins_cover_every_common_kind_of_resource),
        cmocka_unit_test(any_target_and_all_core_dynamic_state_can_be_primed),
        cmocka_unit_test(lavapipe_is_given_no_gaps_between_attributes_so_that_priming_lasts),
        cmocka_unit_test(ready_includes_the_fence_and_frames_do_not_block_on_it),
        cmocka_unit_test(a_catalog_can_go_while_its_priming_runs),
        cmocka_unit_test(priming_can_be_turned_off),
        cmocka_unit_test(the_hosts_own_layout_is_primed_with_the_hosts_own_sets),
        cmocka_unit_test(an_input_attachment_has_no_stand_in_and_says_so),
        cmocka_unit_test(dynamic_state_that_the_device_cannot_set_fails_the_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
