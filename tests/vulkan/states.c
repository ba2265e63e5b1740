/* What a render state can say, and what it is refused for. */
#include "vulkan/fixture.h"

#include <stdio.h>

static uint32_t draw_red(fixture *f, kiln_vulkan_state_desc desc) {
    return fixture_draw(f, fixture_warm_one(f, "flat", "RED", desc));
}

static void turn_inside_out(void *user, VkGraphicsPipelineCreateInfo *graphics,
                            VkComputePipelineCreateInfo *compute) {
    VkPipelineRasterizationStateCreateInfo *rasterization = user;
    assert_null(compute);
    *rasterization = *graphics->pRasterizationState;
    rasterization->cullMode = VK_CULL_MODE_FRONT_AND_BACK;
    graphics->pRasterizationState = rasterization;
}

TEST(each_part_of_a_state_reaches_the_picture) {
    for (kiln_choice libraries = KILN_CHOICE_ON; libraries <= KILN_CHOICE_OFF; libraries++) {
        fixture *f = fixture_open();
        f->vulkan_desc.libraries = libraries;
        assert_true(fixture_start(f));
        const float data[] = {9, 0.2f};
        const VkSpecializationInfo alpha = {1, &(VkSpecializationMapEntry){7, 4, 4}, 8, data};
        const VkPipelineColorBlendStateCreateInfo blend = {
            .attachmentCount = 1,
            .pAttachments =
                &(VkPipelineColorBlendAttachmentState){.blendEnable = VK_TRUE,
                                                       .srcColorBlendFactor =
                                                           VK_BLEND_FACTOR_CONSTANT_COLOR,
                                                       .colorWriteMask = 0xf},
            .blendConstants = {0.4f}};
        const VkPipelineDepthStencilStateCreateInfo farther = {
            .depthTestEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_GREATER};
        const VkPipelineRasterizationStateCreateInfo culled = {.cullMode = VK_CULL_MODE_BACK_BIT};
        const VkPipelineMultisampleStateCreateInfo masked = {.pSampleMask = &(VkSampleMask){0}};
        VkPipelineRasterizationStateCreateInfo amended;
        const struct {
            kiln_vulkan_state_desc desc;
            uint32_t pixel;
        } cases[] = {{{OFFSCREEN}, RED},
                     {{OFFSCREEN, .specialization = &alpha}, 0xff000033},
                     {{OFFSCREEN, .color_blend = &blend}, 0x66000000},
                     {{OFFSCREEN, .depth_stencil = &farther}, 0},
                     {{OFFSCREEN, .rasterization = &culled}, 0},
                     {{OFFSCREEN, .multisample = &masked}, 0},
                     {{OFFSCREEN, .amend = turn_inside_out, .user = &amended}, 0}};
        /* No frame runs, so every library stays alive to be shared wrongly if a key were wrong. */
        for (uint32_t i = 0; i < HOST_COUNT(cases); i++)
            assert_int_equal(draw_red(f, cases[i].desc), cases[i].pixel);
        fixture_close(f);
    }
}

TEST(equal_states_are_one_whatever_their_padding_name_or_order) {
    fixture *f = fixture_started();
    VkPipelineRasterizationStateCreateInfo dirty;
    memset(&dirty, 0x5a, sizeof dirty);
    dirty.pNext = NULL;
    memset(&dirty.flags, 0, (size_t)((char *)(&dirty.lineWidth + 1) - (char *)&dirty.flags));
    const VkDynamicState listed[] = {VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_VIEWPORT};
    const VkPipelineDynamicStateCreateInfo dynamic = {.dynamicStateCount = 2,
                                                      .pDynamicStates = listed};
    const uint32_t first = fixture_state(f, (kiln_vulkan_state_desc){.name = "a", OFFSCREEN});
    assert_int_equal(fixture_state(f, (kiln_vulkan_state_desc){.name = "b",
                                                               OFFSCREEN,
                                                               .rasterization = &dirty,
                                                               .dynamic = &dynamic}),
                     first);
    dirty.cullMode = VK_CULL_MODE_BACK_BIT;
    assert_int_not_equal(
        fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN, .rasterization = &dirty}), first);
    fixture_close(f);
}

static void note_event(void *user, const kiln_event *event) {
    fixture *f = user;
    if (event->kind == KILN_EVENT_MISS)
        snprintf(f->error.message, sizeof f->error.message, "%s", event->message);
}

TEST(a_warmed_shader_in_another_state_is_a_reported_miss) {
    fixture *f = fixture_open();
    f->warmup_desc.notify = note_event;
    f->warmup_desc.user = f;
    assert_true(fixture_start(f));
    fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN});
    const uint32_t other = fixture_state(
        f,
        (kiln_vulkan_state_desc){.name = "hdr", .color_formats = {VK_FORMAT_R16G16B16A16_SFLOAT}});
    const kiln_variant red = host_variant(f->pack.pack, "flat", "RED");
    assert_int_equal(kiln_catalog_find(f->catalog, &red, other), KILN_NO_ITEM);
    kiln_warmup_report report;
    assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, &report, NULL));
    assert_int_equal(report.misses, 1);
    assert_string_equal(
        f->error.message,
        "flat [RED] in state 'hdr' was asked for, but is not in the catalog; add it");
    assert_int_equal(kiln_vulkan_describe(f->vulkan).compiles, 1);
    fixture_close(f);
}

TEST(a_wrong_state_is_refused_with_its_name) {
    fixture *f = fixture_started();
    const VkPipelineRasterizationStateCreateInfo chained = {.pNext = f};
    const VkPipelineColorBlendStateCreateInfo two = {.attachmentCount = 2};
    const VkPipelineVertexInputStateCreateInfo many = {.vertexAttributeDescriptionCount = 33};
    const VkPipelineDynamicStateCreateInfo absent = {.dynamicStateCount = 1};
    const VkSpecializationInfo outside = {1, &(VkSpecializationMapEntry){7, 2, 4}, 4, f};
    const VkSpecializationMapEntry entries[] = {{1, 0, 4}, {2, 0, 16}, {3, 8, 4}};
    VkRenderPass pass = (VkRenderPass)(void *)f;
    const VkRenderPassCreateInfo crowded = {
        .attachmentCount = 19, .subpassCount = 1, .pSubpasses = &(VkSubpassDescription){0}};
    const struct {
        kiln_vulkan_state_desc desc;
        kiln_code code;
        const char *message;
    } cases[] = {
        {{"sky", .rasterization = &chained}, KILN_ERROR_UNSUPPORTED, "state 'sky': a pNext chain"},
        {{OFFSCREEN, .color_blend = &two},
         KILN_ERROR_ARGUMENT,
         "blends 2 colours, but its target has 1"},
        {{.vertex_input = &many}, KILN_ERROR_LIMIT, "33 vertex attributes, and at most 32"},
        {{.dynamic = &absent}, KILN_ERROR_ARGUMENT, "counts 1 dynamic states, but points to none"},
        {{.specialization = &outside}, KILN_ERROR_ARGUMENT, "constant 7"},
        {{.specialization = &(VkSpecializationInfo){1, &entries[0], 4, NULL}},
         KILN_ERROR_ARGUMENT,
         "constant 1"},
        {{.specialization = &(VkSpecializationInfo){1, &entries[1], 16, f}},
         KILN_ERROR_ARGUMENT,
         "constant 2"},
        {{.specialization = &(VkSpecializationInfo){1, &entries[2], 4, f}},
         KILN_ERROR_ARGUMENT,
         "constant 3"},
        {{.specialization = &(VkSpecializationInfo){.mapEntryCount = 33}},
         KILN_ERROR_LIMIT,
         "33 constants"},
        {{.vertex_input =
              &(VkPipelineVertexInputStateCreateInfo){.vertexBindingDescriptionCount = 99}},
         KILN_ERROR_LIMIT,
         "99 vertex bindings"},
        {{.render_pass = pass, .render_pass_info = &crowded}, KILN_ERROR_LIMIT, "19 attachments"},
        {{.render_pass = pass, .render_pass_info = &crowded, .subpass = 1},
         KILN_ERROR_ARGUMENT,
         "subpass 1"},
        {{OFFSCREEN, .stencil_format = VK_FORMAT_S8_UINT}, KILN_ERROR_ARGUMENT, "formats differ"},
        {{.render_pass = pass}, KILN_ERROR_ARGUMENT, "render_pass_info"}};
    for (uint32_t i = 0, state; i < HOST_COUNT(cases); i++) {
        assert_false(kiln_vulkan_add_state(f->vulkan, &cases[i].desc, &state, &f->error));
        expect_error(&f->error, cases[i].code, cases[i].message);
    }
    fixture_close(f);
}

TEST(a_wrong_back_end_is_refused) {
    fixture *f = fixture_open();
    for (int lack = 0; lack < 5; lack++) {
        kiln_vulkan_desc lacking = f->vulkan_desc;
        lacking.get_instance_proc_addr = lack == 1 ? NULL : lacking.get_instance_proc_addr;
        lacking.instance = lack == 2 ? NULL : lacking.instance;
        lacking.physical_device = lack == 3 ? NULL : lacking.physical_device;
        lacking.device = lack == 4 ? NULL : lacking.device;
        expect_refusal(kiln_vulkan_create(lack ? &lacking : NULL, &f->error), &f->error,
                       KILN_ERROR_ARGUMENT, "needs get_instance_proc_addr");
    }
    kiln_vulkan_desc desc = f->vulkan_desc;
    desc.queue = VK_NULL_HANDLE;
    assert_null(kiln_vulkan_create(&desc, &f->error));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "needs a queue");
    desc = f->vulkan_desc;
    desc.has_pipeline_libraries = false;
    desc.libraries = KILN_CHOICE_ON;
    assert_null(kiln_vulkan_create(&desc, &f->error));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "has_pipeline_libraries");
    tap.hidden = "vkCreateSampler";
    assert_false(fixture_start(f));
    expect_error(&f->error, KILN_ERROR_UNSUPPORTED, "the loader has no vkCreateSampler");
    fixture_close(f);
}

/* Two subpasses: depth alone, then colour, which the pass expects in a layout of its own. */
static const VkAttachmentReference color_use = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
static const VkAttachmentReference depth_use = {1,
                                                VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
static const VkRenderPassCreateInfo pass_info = {
    .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
    .attachmentCount = 2,
    .pAttachments =
        (VkAttachmentDescription[]){
            {.format = HOST_COLOR_FORMAT,
             .samples = VK_SAMPLE_COUNT_1_BIT,
             .initialLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
             .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
            {.format = HOST_DEPTH_FORMAT,
             .samples = VK_SAMPLE_COUNT_1_BIT,
             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
             .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL}},
    .subpassCount = 2,
    .pSubpasses =
        (VkSubpassDescription[]){{.pDepthStencilAttachment = &depth_use},
                                 {.colorAttachmentCount = 1, .pColorAttachments = &color_use}}};

static uint32_t draw_in_pass(fixture *f, VkRenderPass pass) {
    const host_target *target = &f->target;
    const VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass,
        .attachmentCount = 2,
        .pAttachments = (VkImageView[]){target->color.view, target->depth.view},
        .width = target->width,
        .height = target->height,
        .layers = 1};
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   .renderArea.extent = {target->width, target->height},
                                   .clearValueCount = 2,
                                   .pClearValues = (VkClearValue[2]){{{{0}}}}};
    HOST_CHECK(vkCreateFramebuffer(f->gpu->device, &info, NULL, &begin.framebuffer));
    VkCommandBuffer commands = host_begin(f->gpu);
    host_target_begin(commands, target, (float[4]){0});
    host_target_end(commands, target);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t subpass = 0; subpass < 2; subpass++) {
        if (subpass)
            vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                          kiln_vulkan_pipeline(fixture_resolve(f, subpass)));
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    vkCmdEndRenderPass(commands);
    host_submit(f->gpu);
    vkDestroyFramebuffer(f->gpu->device, begin.framebuffer, NULL);
    return fixture_pixel(f);
}

TEST(render_passes_work_and_need_only_vulkan_1_1) {
    for (kiln_choice libraries = KILN_CHOICE_ON; libraries <= KILN_CHOICE_OFF; libraries++) {
        fixture *f = fixture_open();
        f->vulkan_desc.api_version = 0;
        f->vulkan_desc.libraries = libraries;
        assert_true(fixture_start(f));
        kiln_vulkan_state_desc desc = {.render_pass_info = &pass_info};
        HOST_CHECK(vkCreateRenderPass(f->gpu->device, &pass_info, NULL, &desc.render_pass));
        kiln_item items[2] = {fixture_item(f, "depth", NULL, fixture_state(f, desc))};
        desc.subpass = 1;
        items[1] = fixture_item(f, "flat", "GREEN", fixture_state(f, desc));
        fixture_warm(f, items, 2);
        assert_int_equal(tap.draws, 2);
        assert_int_equal(draw_in_pass(f, desc.render_pass), GREEN);

        items[1].state = fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN});
        assert_false(fixture_try(f, &items[1], 1));
        expect_error(&f->error, KILN_ERROR_UNSUPPORTED, "dynamic rendering needs");
        fixture_stop(f);
        vkDestroyRenderPass(f->gpu->device, desc.render_pass, NULL);
        fixture_close(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_of_a_state_reaches_the_picture),
        cmocka_unit_test(equal_states_are_one_whatever_their_padding_name_or_order),
        cmocka_unit_test(a_warmed_shader_in_another_state_is_a_reported_miss),
        cmocka_unit_test(a_wrong_state_is_refused_with_its_name),
        cmocka_unit_test(a_wrong_back_end_is_refused),
        cmocka_unit_test(render_passes_work_and_need_only_vulkan_1_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
