/* Pipelines from a pack draw what their variants say, whole or linked from libraries. */
#include "vulkan/fixture.h"

TEST(each_variant_draws_its_own_colour_and_equal_code_shares_a_pipeline) {
    fixture *f = fixture_started();
    const uint32_t state = fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN});
    const kiln_item items[] = {
        fixture_item(f, "flat", "RED", state), fixture_item(f, "flat", "GREEN", state),
        fixture_item(f, "flat", "BLUE RED", state), fixture_item(f, "flat", "UNUSED RED", state),
        fixture_item(
            f, "depth", NULL,
            fixture_state(f, (kiln_vulkan_state_desc){.depth_format = HOST_DEPTH_FORMAT}))};
    fixture_warm(f, items, HOST_COUNT(items));
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 0)), RED);
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 1)), GREEN);
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 2)), 0xff00ffff);
    assert_int_equal(fixture_resolve(f, 3).handle, fixture_resolve(f, 0).handle);
    const kiln_vulkan_stats stats = kiln_vulkan_describe(f->vulkan);
    assert_int_equal(stats.pipelines, 4);
    assert_int_equal(stats.modules, 4);
    fixture_close(f);
}

TEST(the_order_of_features_does_not_make_another_item) {
    fixture *f = fixture_started();
    const uint32_t state = fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN});
    const kiln_item items[] = {fixture_item(f, "flat", "RED GREEN", state),
                               fixture_item(f, "flat", "GREEN RED", state)};
    assert_false(fixture_begin(f, items, 2));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "item 1, flat [RED GREEN]: it repeats");
    fixture_close(f);
}

TEST(a_variant_that_the_pack_lacks_is_named_and_never_substituted) {
    fixture *f = fixture_started();
    const kiln_item item =
        fixture_item(f, "flat", "BLUE", fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN}));
    assert_false(fixture_begin(f, &item, 1));
    expect_error(&f->error, KILN_ERROR_UNREACHABLE, "item 0, flat [BLUE]");
    assert_int_equal(kiln_catalog_table(f->catalog)->count, 0);
    fixture_close(f);
}

TEST(the_picture_changes_from_fallback_to_real_in_one_frame) {
    fixture *f = fixture_open();
    f->warmup_desc.mode = KILN_WARMUP_DETERMINISTIC;
    assert_true(fixture_start(f));
    const kiln_pipeline black =
        fixture_warm_one(f, "flat", NULL, (kiln_vulkan_state_desc){OFFSCREEN});
    kiln_item items[] = {fixture_item(f, "flat", "RED", 0), fixture_item(f, "flat", "GREEN", 0),
                         fixture_item(f, "flat", "RED GREEN", 0)};
    const int32_t costs[] = {3, 2, 4};
    for (int i = 0; i < 3; i++) {
        items[i].cost = costs[i];
        items[i].fallback = black;
    }
    f->catalog = kiln_catalog_create(f->warmup, NULL);
    assert_true(fixture_begin(f, items, 3));
    assert_true(kiln_warmup_frame(f->warmup, 5, NULL, NULL));
    EXPECT_PROGRESS(f->catalog, f->ticket, 2, 0, false);
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 0)), 0xff);
    assert_true(kiln_warmup_frame(f->warmup, 4, NULL, NULL));
    EXPECT_PROGRESS(f->catalog, f->ticket, 3, 0, true);
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 0)), RED);
    fixture_close(f);
}

TEST(a_reloaded_pack_compiles_only_what_is_new_and_frees_the_old) {
    fixture *f = fixture_started();
    const kiln_pipeline red =
        fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN});
    const host_pack old = f->pack;
    f->pack = host_pack_open(TEST_PACK);
    const kiln_item items[] = {fixture_item(f, "flat", "GREEN", 0),
                               fixture_item(f, "flat", "RED", 0)};
    assert_true(fixture_begin(f, items, 2));
    assert_true(kiln_warmup_uses_pack(f->warmup, old.pack));
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 0)), RED);
    assert_true(kiln_catalog_wait(f->catalog, f->ticket, KILN_UNLIMITED, NULL));
    assert_false(kiln_warmup_uses_pack(f->warmup, old.pack));
    host_pack_close(&old);
    fixture_settle(f);
    assert_int_equal(fixture_draw(f, fixture_resolve(f, 0)), GREEN);
    assert_int_equal(fixture_resolve(f, 1).handle, red.handle);
    assert_int_equal(kiln_vulkan_describe(f->vulkan).compiles, 2);
    fixture_close(f);
}

TEST(a_compute_pipeline_runs_with_its_constants) {
    fixture *f = fixture_started();
    const VkSpecializationInfo five = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &(uint32_t){5}};
    const kiln_pipeline pipeline =
        fixture_warm_one(f, "scale", NULL, (kiln_vulkan_state_desc){.specialization = &five});
    const kiln_vulkan_layout *layout =
        kiln_vulkan_find_layout(f->vulkan, kiln_vulkan_pipeline_layout(pipeline));
    const host_buffer numbers = host_buffer_create(f->gpu, 16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    memcpy(numbers.mapped, (uint32_t[]){1, 2, 3, 4}, 16);
    VkDescriptorSet set = host_set_create(f->gpu, layout->sets[0]);
    host_set_buffer(f->gpu, set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, numbers.buffer);

    VkCommandBuffer commands = host_begin(f->gpu);
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, point, kiln_vulkan_pipeline(pipeline));
    vkCmdBindDescriptorSets(commands, point, layout->handle, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    host_submit(f->gpu);
    assert_memory_equal(numbers.mapped, ((uint32_t[]){5, 10, 15, 20}), 16);
    assert_int_equal(tap.dispatches, 1);
    host_buffer_destroy(f->gpu, &numbers);
    fixture_close(f);
}

TEST(a_reflected_layout_binds_buffers_textures_and_push_constants) {
    fixture *f = fixture_started();
    const kiln_pipeline pipeline =
        fixture_warm_one(f, "mesh", "TINTED TEXTURED",
                         (kiln_vulkan_state_desc){OFFSCREEN, .vertex_input = &fixture_mesh_input});
    const kiln_vulkan_layout *layout =
        kiln_vulkan_find_layout(f->vulkan, kiln_vulkan_pipeline_layout(pipeline));
    const kiln_vulkan_binding expected[] = {{0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                            {2, 0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1}};
    assert_int_equal(layout->set_count, 3);
    assert_int_equal(layout->binding_count, 2);
    assert_memory_equal(layout->bindings, expected, sizeof expected);

    /* The first four numbers are the camera's scale. */
    const float data[] = {2, 2, 0, 0, -1, -1, 1, 1, 0, 1, 2, -1, 1, 1, 0, 1, -1, 2, 1, 1, 0, 1};
    const host_buffer buffer =
        host_buffer_upload(f->gpu, data, sizeof data,
                           VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    const host_image texture = host_image_upload(f->gpu, (uint8_t[]){255, 100, 255, 255}, 1, 1);
    VkDescriptorSet sets[3];
    for (int i = 0; i < 3; i++)
        sets[i] = host_set_create(f->gpu, layout->sets[i]);
    host_set_buffer(f->gpu, sets[0], 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, buffer.buffer);
    host_set_image(f->gpu, sets[2], 0, texture.view, f->gpu->linear);

    VkCommandBuffer commands = fixture_begin_draw(f, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout->handle, 0, 3, sets,
                            0, NULL);
    vkCmdPushConstants(commands, layout->handle, VK_SHADER_STAGE_ALL, 0, 16,
                       (float[]){0.2f, 1, 1, 1});
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer.buffer, &(VkDeviceSize){16});
    assert_int_equal(fixture_end_draw(f), 0x336400ff);
    host_image_destroy(f->gpu, &texture);
    host_buffer_destroy(f->gpu, &buffer);
    fixture_close(f);
}

TEST(one_reflected_layout_serves_the_variants_that_it_was_made_for) {
    fixture *f = fixture_started();
    const kiln_pack *pack = f->pack.pack;
    const kiln_variant variants[] = {host_variant(pack, "mesh", NULL),
                                     host_variant(pack, "mesh", "TEXTURED"),
                                     host_variant(pack, "resources", "KIND=CLASH")};
    const kiln_vulkan_layout *narrow = kiln_vulkan_reflect(f->vulkan, pack, variants, 1, NULL);
    const kiln_vulkan_layout *wide = kiln_vulkan_reflect(f->vulkan, pack, variants, 2, NULL);
    assert_ptr_equal(wide, kiln_vulkan_reflect(f->vulkan, pack, variants + 1, 1, NULL));
    assert_null(kiln_vulkan_reflect(f->vulkan, pack, variants, 3, &f->error));
    expect_error(&f->error, KILN_ERROR_UNSUPPORTED, "set 0, binding 1 is used as two kinds");

    kiln_vulkan_state_desc desc = {OFFSCREEN, .layout = wide->handle,
                                   .vertex_input = &fixture_mesh_input};
    assert_ptr_equal(kiln_vulkan_pipeline_layout(fixture_warm_one(f, "mesh", NULL, desc)),
                     wide->handle);
    desc.layout = narrow->handle;
    const kiln_item item = fixture_item(f, "mesh", "TEXTURED", fixture_state(f, desc));
    assert_false(fixture_try(f, &item, 1));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "does not cover set 2, binding 0");
    fixture_close(f);
}

TEST(what_would_be_undefined_in_the_driver_is_a_failed_item) {
    fixture *f = fixture_started();
    const uint32_t state = fixture_state(f, (kiln_vulkan_state_desc){.name = "bare", OFFSCREEN});
    const kiln_item items[] = {fixture_item(f, "mesh", "TINTED", state),
                               fixture_item(f, "lonely", NULL, state),
                               fixture_item(f, "flat", NULL, state)};
    assert_false(fixture_try(f, items, 3));
    expect_error(&f->error, KILN_ERROR_ARGUMENT,
                 "mesh [TINTED] in state 'bare': the vertex stage reads location 0");
    assert_false(kiln_catalog_check(f->catalog, f->ticket, 1, &f->error));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "its stages make no pipeline");
    EXPECT_PROGRESS(f->catalog, f->ticket, 1, 2, false);

    const kiln_variant unsized = host_variant(f->pack.pack, "resources", "KIND=UNSIZED");
    assert_null(kiln_vulkan_reflect(f->vulkan, f->pack.pack, &unsized, 1, &f->error));
    expect_error(&f->error, KILN_ERROR_UNSUPPORTED, "is an array with no size");

    const kiln_catalog_desc packless = {.items = items, .item_count = 1};
    assert_true(kiln_catalog_begin(f->catalog, &packless, &f->ticket, NULL));
    assert_false(kiln_catalog_wait(f->catalog, f->ticket, KILN_UNLIMITED, &f->error));
    expect_error(&f->error, KILN_ERROR_ARGUMENT, "needs a pack");
    fixture_close(f);
}

TEST(drafts_share_libraries_draw_the_same_and_are_all_replaced) {
    fixture *f = fixture_open();
    f->vulkan_desc.libraries = KILN_CHOICE_ON;
    assert_true(fixture_start(f));
    const VkPipelineColorBlendStateCreateInfo no_red = {
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xe}};
    const uint32_t plain = fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN});
    const uint32_t masked =
        fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN, .color_blend = &no_red});
    const kiln_item items[] = {
        fixture_item(f, "flat", "RED", plain), fixture_item(f, "flat", "RED GREEN", plain),
        fixture_item(f, "flat", "RED", masked), fixture_item(f, "flat", "RED GREEN", masked)};
    const uint32_t pixels[] = {RED, 0xffff00ff, 0xff, GREEN};
    fixture_warm(f, items, 4);
    for (int refined = 0; refined < 2; refined++) {
        const kiln_vulkan_stats stats = kiln_vulkan_describe(f->vulkan);
        assert_int_equal(stats.pipelines, 4);
        assert_int_equal(stats.drafts, refined ? 0 : 4);
        assert_int_equal(stats.libraries, refined ? 0 : 1 + 1 + 2 + 2);
        assert_int_equal(stats.primed, refined ? 8 : 4);
        for (uint32_t i = 0; i < 4; i++)
            assert_int_equal(fixture_draw(f, fixture_resolve(f, i)), pixels[i]);
        fixture_settle(f);
    }
    fixture_close(f);
}

TEST(tessellation_and_geometry_stages_work) {
    fixture *f = fixture_started();
    const VkPipelineInputAssemblyStateCreateInfo patches = {.topology =
                                                                VK_PRIMITIVE_TOPOLOGY_PATCH_LIST};
    const kiln_vulkan_state_desc desc = {OFFSCREEN, .input_assembly = &patches};
    assert_int_equal(fixture_draw(f, fixture_warm_one(f, "patches", "GREEN", desc)), GREEN);
    fixture_close(f);
}

TEST(what_is_past_a_limit_fails_its_item) {
    static const struct {
        const char *shader, *features;
        kiln_code code;
        const char *words;
    } cases[] = {
        {"limits", "PAST=SETS", KILN_ERROR_UNSUPPORTED, "set 8, binding 0 is past the 8 sets"},
        {"limits", "PAST=PUSH", KILN_ERROR_LIMIT, "8192 bytes of push constants; the device has"},
        {"limits", "PAST=STAND_IN", KILN_ERROR_UNSUPPORTED, "no stand-in for set 0, binding 0"},
        {"mixed", NULL, KILN_ERROR_ARGUMENT, "its stages make no pipeline"}};
    fixture *f = fixture_started();
    const uint32_t state = fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN});
    for (uint32_t i = 0; i < HOST_COUNT(cases); i++) {
        const kiln_item item = fixture_item(f, cases[i].shader, cases[i].features, state);
        expect_refusal(fixture_try(f, &item, 1), &f->error, cases[i].code, cases[i].words);
    }
    fixture_close(f);
}

TEST(a_reflected_layout_takes_the_longest_array_and_covers_no_more) {
    fixture *f = fixture_started();
    const kiln_pack *pack = f->pack.pack;
    const kiln_variant variants[] = {host_variant(pack, "limits", "PAST=NOTHING"),
                                     host_variant(pack, "limits", "PAST=ARRAY"),
                                     host_variant(pack, "limits", "PAST=NOTHING")};
    for (uint32_t first = 0; first < 2; first++)
        assert_int_equal(
            kiln_vulkan_reflect(f->vulkan, pack, variants + first, 2, NULL)->bindings[0].count, 3);
    const kiln_vulkan_state_desc desc = {
        OFFSCREEN, .layout = kiln_vulkan_reflect(f->vulkan, pack, variants, 1, NULL)->handle};
    static const char *const cases[][2] = {
        {"PAST=ARRAY", "does not cover set 0, binding 0"},
        {"PAST=STAND_IN", "does not cover set 0, binding 0"},
        {"PAST=PUSH", "does not cover 8192 bytes of push constants"}};
    for (uint32_t i = 0; i < HOST_COUNT(cases); i++) {
        const kiln_item item = fixture_item(f, "limits", cases[i][0], fixture_state(f, desc));
        expect_refusal(fixture_try(f, &item, 1), &f->error, KILN_ERROR_ARGUMENT, cases[i][1]);
    }
    fixture_close(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_draws_its_own_colour_and_equal_code_shares_a_pipeline),
        cmocka_unit_test(the_order_of_features_does_not_make_another_item),
        cmocka_unit_test(a_variant_that_the_pack_lacks_is_named_and_never_substituted),
        cmocka_unit_test(the_picture_changes_from_fallback_to_real_in_one_frame),
        cmocka_unit_test(a_reloaded_pack_compiles_only_what_is_new_and_frees_the_old),
        cmocka_unit_test(a_compute_pipeline_runs_with_its_constants),
        cmocka_unit_test(a_reflected_layout_binds_buffers_textures_and_push_constants),
        cmocka_unit_test(one_reflected_layout_serves_the_variants_that_it_was_made_for),
        cmocka_unit_test(what_would_be_undefined_in_the_driver_is_a_failed_item),
        cmocka_unit_test(drafts_share_libraries_draw_the_same_and_are_all_replaced),
        cmocka_unit_test(tessellation_and_geometry_stages_work),
        cmocka_unit_test(what_is_past_a_limit_fails_its_item),
        cmocka_unit_test(a_reflected_layout_takes_the_longest_array_and_covers_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
