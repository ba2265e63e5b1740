/* What only WebGPU has: error scopes, derived layouts, compute passes and bundles. */
#include "conformance/late.h"
#include "conformance/rig.h"

#include <stdio.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define WATCH_FOR_LEAKS(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define WATCH_FOR_LEAKS(on) ((void)0)
#endif

static host_pack extras;

static const WGPUColorTargetState plain_target = {.format = WGPUTextureFormat_RGBA8Unorm,
                                                  .writeMask = WGPUColorWriteMask_All};

static gpu_webgpu *host_of(const rig *r) {
    return (gpu_webgpu *)r->g;
}

static int open_rig(void **state) {
    rig *r = *state = rig_open(&gpu_webgpu_api);
    host_of(r)->desc.priming = KILN_CHOICE_ON;
    late_end();
    return 0;
}

static int open_late_rig(void **state) {
    open_rig(state);
    late_begin(((rig *)*state)->g);
    return 0;
}

static int close_rig(void **state) {
    rig_close(*state);
    return 0;
}

static kiln_item extra_item(rig *r, const char *shader, const char *features,
                            kiln_webgpu_state_desc desc) {
    kiln_item item = {host_variant(extras.pack, shader, features), .cost = 1};
    RIG_OK(kiln_webgpu_add_state(host_of(r)->backend, &desc, &item.state, &r->error));
    return item;
}

/* ---- Errors ---- */

static void copy_message(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                         void *text, void *unused) {
    (void)status, (void)type, (void)unused;
    snprintf(text, 512, "%.*s", (int)message.length, message.data ? message.data : "");
}

/* A frame inside a scope of the host's, which must catch the host's own mistake and nothing else.
 */
static uint32_t guarded_frame(rig *r, bool mistaken) {
    WGPUDevice device = host_of(r)->desc.device;
    kiln_warmup_report report;
    char caught[512] = "unanswered";
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, &report, &r->error));
    host_sleep_ms(0.1);
    if (mistaken)
        wgpuSamplerRelease(wgpuDeviceCreateSampler(
            device, &(WGPUSamplerDescriptor){.label = {"the host's", WGPU_STRLEN}}));
    wgpuDevicePopErrorScope(device,
                            (WGPUPopErrorScopeCallbackInfo){NULL, WGPUCallbackMode_AllowSpontaneous,
                                                            copy_message, caught, NULL});
    if (mistaken ? !strstr(caught, "Sampler") : caught[0] != 0)
        fail_msg("the host's scope caught '%s'", caught);
    return report.pending;
}

static void errors_stay_with_whoever_made_them(void **state) {
    rig *r = *state;
    const char *const features[] = {"", "FAR_GROUP", "HUGE"};
    const char *const causes[] = {NULL, "wgpuDeviceCreateShaderModule", "orkgroup size"};
    host_of(r)->desc.priming = KILN_CHOICE_OFF;
    for (r->desc.workers = 0; r->desc.workers < 5; r->desc.workers += 4) {
        kiln_item items[24];
        RIG_OK(rig_start(r));
        for (uint32_t i = 0; i < HOST_COUNT(items); i++) {
            const WGPUConstantEntry factor = {NULL, {"factor", WGPU_STRLEN}, i};
            items[i] =
                extra_item(r, "double", features[i % 3],
                           (kiln_webgpu_state_desc){.constants = &factor, .constant_count = 1});
        }
        RIG_OK(rig_begin(r, extras.pack, items, HOST_COUNT(items)));
        for (uint32_t frame = 0; guarded_frame(r, frame % 2); frame++)
            continue;
        for (uint32_t i = 0; i < HOST_COUNT(items); i++) {
            assert_int_equal(kiln_catalog_check(r->catalog, r->ticket, i, &r->error), i % 3 == 0);
            if (causes[i % 3])
                rig_expect_error(r, KILN_ERROR_BACKEND, causes[i % 3]);
        }
        rig_stop(r);
    }
}

static void a_wrong_group_for_priming_fails_the_item(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_group wrong = {r->grid, .slot = 0};
    const kiln_item item = extra_item(
        r, "double", "", (kiln_webgpu_state_desc){.prime_groups = &wrong, .prime_group_count = 1});
    /* lavapipe is left with 48 bytes when wgpu-native drops the invalid command buffer. The rig
     * still counts all of shaderkiln's memory. */
    WATCH_FOR_LEAKS(false);
    assert_false(rig_warm(r, extras.pack, &item, 1));
    WATCH_FOR_LEAKS(true);
    rig_expect_error(r, KILN_ERROR_BACKEND, "in the priming draw");
}

static void values_that_would_panic_are_refused(void **state) {
    rig *r = *state;
    static const char long_key[64] = "long";
#define ENTRY(...)                                                                                 \
    .groups =                                                                                      \
        &(WGPUBindGroupLayoutDescriptor){.entryCount = 1,                                          \
                                         .entries = &(WGPUBindGroupLayoutEntry){__VA_ARGS__}},     \
    .group_count = 1
#define TARGET(...) .targets = &(WGPUColorTargetState){__VA_ARGS__}, .target_count = 1
#define BUFFER(...)                                                                                \
    .vertex_buffers = &(WGPUVertexBufferLayout){__VA_ARGS__}, .vertex_buffer_count = 1
#define DEPTH(...) .depth_stencil = (&(WGPUDepthStencilState){NULL, __VA_ARGS__})
    const struct {
        kiln_webgpu_state_desc desc;
        const char *words;
    } cases[] = {
        {{ENTRY(.binding = 0)}, "must be one of"},
        {{ENTRY(.buffer.type = 9)}, "WGPUBufferBindingType"},
        {{ENTRY(.visibility = 64, .sampler.type = 2)}, "WGPUShaderStage"},
        {{ENTRY(.storageTexture.access = 2)}, "WGPUTextureFormat"},
        {{TARGET(.format = 999)}, "WGPUTextureFormat"},
        {{TARGET(.writeMask = 16)}, "WGPUColorWriteMask"},
        {{TARGET(.blend = &(WGPUBlendState){.alpha.dstFactor = 99})}, "WGPUBlendFactor"},
        {{BUFFER(.stepMode = 9)}, "WGPUVertexStepMode"},
        {{BUFFER(.attributeCount = 1, .attributes = &(WGPUVertexAttribute){0})}, "VertexFormat"},
        {{DEPTH(.format = WGPUTextureFormat_R8Unorm)}, "depth or stencil format"},
        {{DEPTH(WGPUTextureFormat_Depth16Unorm, .depthWriteEnabled = 2)}, "depthWriteEnabled"},
        {{DEPTH(WGPUTextureFormat_Stencil8, .depthWriteEnabled = 1)}, "depthWriteEnabled"},
        {{.primitive.topology = 9}, "WGPUPrimitiveTopology"},
        {{.primitive.nextInChain = &(WGPUChainedStruct){0}}, "nextInChain"},
        {{.constants = &(WGPUConstantEntry){0}, .constant_count = 1}, "key"},
        {{.constants = &(WGPUConstantEntry){.key = {long_key, sizeof long_key}},
          .constant_count = 1},
         "key"},
        {{ENTRY(.texture.sampleType = 9)}, "WGPUTextureSampleType"},
        {{ENTRY(.storageTexture.access = 9)}, "WGPUStorageTextureAccess"},
        {{.group_count = 1}, "1 groups, but points to none"},
        {{.groups = &(WGPUBindGroupLayoutDescriptor){.entryCount = 1}, .group_count = 1},
         "points to none"},
        {{BUFFER(.attributeCount = 1)}, "points to none"},
        {{.prime_group_count = 1}, "1 prime groups, but points to none"},
        {{.target_count = 1}, "points to none"}};
    RIG_OK(rig_start(r));
    for (uint32_t i = 0, id; i < HOST_COUNT(cases); i++) {
        assert_false(kiln_webgpu_add_state(host_of(r)->backend, &cases[i].desc, &id, &r->error));
        rig_expect_error(r, KILN_ERROR_ARGUMENT, cases[i].words);
    }
    /* What the implementation can report, it is left to. */
    const kiln_item items[] = {
        extra_item(r, "resources", "", (kiln_webgpu_state_desc){0}),
        extra_item(r, "resources", "",
                   (kiln_webgpu_state_desc){TARGET(.format = WGPUTextureFormat_BC1RGBAUnorm)}),
        extra_item(r, "double", "", (kiln_webgpu_state_desc){ENTRY(.sampler.type = 1)})};
    for (uint32_t i = 0; i < HOST_COUNT(items); i++) {
        assert_false(rig_warm(r, extras.pack, &items[i], 1));
        rig_expect_error(r, KILN_ERROR_BACKEND, "Validation Error");
    }
}

static void a_back_end_needs_all_three_handles(void **state) {
    rig *r = *state;
    kiln_webgpu_desc lacking[] = {host_of(r)->desc, host_of(r)->desc, host_of(r)->desc};
    lacking[0].instance = NULL;
    lacking[1].adapter = NULL;
    lacking[2].device = NULL;
    for (uint32_t i = 0; i <= HOST_COUNT(lacking); i++)
        expect_refusal(kiln_webgpu_create(i ? &lacking[i - 1] : NULL, &r->error), &r->error,
                       KILN_ERROR_ARGUMENT, "needs instance, adapter and device");
}

static void a_lost_device_warms_nothing(void **state) {
    rig *r = *state;
    for (int frames = 0; frames < 2; frames++) {
        RIG_OK(rig_start(r));
        const kiln_item item = rig_plain_item(r, 1);
        RIG_OK(rig_begin(r, r->pack.pack, &item, 1));
        RIG_OK(!frames || kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
        kiln_webgpu_lose(host_of(r)->backend);
        assert_false(rig_settle(r));
        rig_expect_error(r, KILN_ERROR_BACKEND, "the device was lost");
        assert_int_equal(kiln_webgpu_describe(host_of(r)->backend).pipelines, 0);
        rig_stop(r);
    }
}

/* ---- Pipelines ---- */

static void every_kind_of_resource_gets_a_layout_and_a_stand_in(void **state) {
    rig *r = *state;
    const WGPUDepthStencilState depth = {.format = WGPUTextureFormat_Depth24PlusStencil8};
    RIG_OK(rig_start(r));
    const kiln_item items[] = {
        extra_item(r, "resources", "",
                   (kiln_webgpu_state_desc){.primitive.topology = WGPUPrimitiveTopology_LineStrip,
                                            .depth_stencil = &depth,
                                            .multisample.count = 4,
                                            .targets = (WGPUColorTargetState[]){plain_target, {0}},
                                            .target_count = 2}),
        extra_item(r, "shadow", "", (kiln_webgpu_state_desc){.depth_stencil = &depth}),
        extra_item(r, "double", "", (kiln_webgpu_state_desc){.skip_priming = true})};
    RIG_OK(rig_warm(r, extras.pack, items, 3));
    const kiln_webgpu_stats stats = kiln_webgpu_describe(host_of(r)->backend);
    assert_true(stats.pipelines == 3 && stats.primed == 2);
}

static void the_worked_example_warms_on_workers(void **state) {
    rig *r = *state;
    const WGPUVertexAttribute attributes[] = {{WGPUVertexFormat_Float32x3, 0, 0},
                                              {WGPUVertexFormat_Float32x3, 12, 1},
                                              {WGPUVertexFormat_Float32x2, 24, 2},
                                              {WGPUVertexFormat_Unorm8x4, 32, 3}};
    const kiln_webgpu_state_desc desc = {
        .vertex_buffers = &(WGPUVertexBufferLayout){WGPUVertexStepMode_Vertex, 36, 4, attributes},
        .vertex_buffer_count = 1,
        .targets = &plain_target,
        .target_count = 1};
    r->desc.workers = 3;
    RIG_OK(rig_start(r));
    rig_warm_worked_example(r, EXAMPLE_PACK, extra_item(r, "shadow", "", desc).state);
}

static WGPUBindGroup bind_numbers(WGPUDevice device, kiln_pipeline pipeline, WGPUBuffer numbers) {
    WGPUBindGroupLayout layout =
        wgpuComputePipelineGetBindGroupLayout(kiln_webgpu_compute_pipeline(pipeline), 0);
    const WGPUBindGroupEntry entry = {.binding = 3, .buffer = numbers, .size = WGPU_WHOLE_SIZE};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

static void a_compute_pipeline_runs_with_its_override(void **state) {
    rig *r = *state;
    gpu_webgpu *h = host_of(r);
    uint32_t numbers[] = {1, 2, 3, 4};
    const WGPUConstantEntry constants[] = {{NULL, {"factor", 6}, 3}, {NULL, {"undeclared", 10}, 1}};
    RIG_OK(rig_start(r));
    const kiln_item item = extra_item(
        r, "double", "", (kiln_webgpu_state_desc){.constants = constants, .constant_count = 2});
    RIG_OK(rig_warm(r, extras.pack, &item, 1));
    WGPUBuffer buffers[2];
    for (int i = 0; i < 2; i++) {
        const WGPUBufferUsage usage =
            i ? WGPUBufferUsage_MapRead : WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
        buffers[i] = wgpuDeviceCreateBuffer(
            h->desc.device, &(WGPUBufferDescriptor){.usage = usage | WGPUBufferUsage_CopyDst,
                                                    .size = sizeof numbers});
    }
    wgpuQueueWriteBuffer(h->queue, buffers[0], 0, numbers, sizeof numbers);
    WGPUBindGroup group = bind_numbers(h->desc.device, rig_resolve(r, 0), buffers[0]);

    const kiln_pipeline_binding binding = {rig_resolve(r, 0).handle,
                                           .layout.bind_point = KILN_BIND_COMPUTE};
    h->commands = wgpuDeviceCreateCommandEncoder(h->desc.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(h->commands, NULL);
    kiln_webgpu_encoder_begin_compute(&h->encoder, pass, r->g->state);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(kiln_state_set_pipeline(r->g->state, &binding), i == 0);
        kiln_state_set_group(r->g->state, &binding.layout,
                             &(kiln_group){KILN_WEBGPU_HANDLE(group), .slot = 0});
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
    RIG_OK(kiln_webgpu_encoder_end(&h->encoder, &r->error));
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandEncoderCopyBufferToBuffer(h->commands, buffers[0], 0, buffers[1], 0, sizeof numbers);
    gpu_webgpu_read(r->g, buffers[1], numbers, sizeof numbers);
    assert_memory_equal(numbers, ((const uint32_t[]){9, 18, 27, 36}), sizeof numbers);
    wgpuBindGroupRelease(group);
    wgpuBufferRelease(buffers[0]);
    wgpuBufferRelease(buffers[1]);
}

static void a_render_pipeline_draws_in_the_hosts_own_calls(void **state) {
    rig *r = *state;
    const WGPUDepthStencilState depth = {.format = WGPUTextureFormat_Depth32Float,
                                         .depthCompare = WGPUCompareFunction_Always};
    RIG_OK(rig_start(r));
    const kiln_item item = extra_item(r, "green", "",
                                      (kiln_webgpu_state_desc){.depth_stencil = &depth,
                                                               .multisample.mask = 1,
                                                               .targets = &plain_target,
                                                               .target_count = 1});
    RIG_OK(rig_warm(r, extras.pack, &item, 1));
    GPU_CALL(r->g, begin_pass, r->target, true);
    wgpuRenderPassEncoderSetPipeline(host_of(r)->pass,
                                     kiln_webgpu_render_pipeline(rig_resolve(r, 0)));
    wgpuRenderPassEncoderDraw(host_of(r)->pass, 3, 1, 0, 0);
    rig_finish(r);
    assert_int_equal(rig_color(r, 27, 0), 0x00ff00);
}

/* ---- The encoder ---- */

static WGPURenderBundleEncoder begin_bundle(rig *r, kiln_webgpu_encoder *encoder) {
    WGPURenderBundleEncoder bundle = wgpuDeviceCreateRenderBundleEncoder(
        host_of(r)->desc.device,
        &(WGPURenderBundleEncoderDescriptor){.colorFormatCount = 1,
                                             .colorFormats = &plain_target.format,
                                             .depthStencilFormat = WGPUTextureFormat_Depth32Float,
                                             .sampleCount = 1});
    kiln_webgpu_encoder_begin_bundle(encoder, bundle, r->g->state);
    return bundle;
}

static void the_same_pipeline_is_bound_again_after_a_bundle(void **state) {
    rig *r = *state;
    kiln_webgpu_encoder encoder;
    const kiln_instance_buffer buffer = {r->instances.memory,
                                         .vertex_buffer.handle = r->instances.handle};
    kiln_instances instances = {.buffers = &buffer, .buffer_count = 1, .capacity = RIG_CELLS};
    RIG_OK(rig_start(r));
    const kiln_item item = rig_plain_item(r, 7);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));

    WGPURenderBundleEncoder recording = begin_bundle(r, &encoder);
    for (uint32_t i = 0; i < RIG_GEOMETRIES; i++)
        rig_add(r, 10 + i, (kiln_draw){.material = i, .mesh = i * RIG_SHAPES + 1});
    rig_encode(r, (kiln_pass){.instances = &instances});
    RIG_OK(kiln_webgpu_encoder_end(&encoder, &r->error));
    WGPURenderBundle bundle = wgpuRenderBundleEncoderFinish(recording, NULL);
    wgpuRenderBundleEncoderRelease(recording);

    GPU_CALL(r->g, begin_pass, r->target, true);
    for (uint32_t cell = 0; cell < 3; cell++) {
        rig_add(r, cell, (kiln_draw){0});
        rig_encode(r, (kiln_pass){.instances = &instances});
        assert_int_equal(r->stats.sets.applied[KILN_STATE_PIPELINE], 1);
        kiln_webgpu_execute_bundles(host_of(r)->pass, r->g->state, &bundle, cell == 0);
    }
    rig_finish(r);
    wgpuRenderBundleRelease(bundle);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(rig_color(r, i, 0), RIG_COLOR(0, 7));
        assert_int_equal(rig_color(r, 10 + i, 1), RIG_COLOR(i, 7));
    }
}

static void what_webgpu_lacks_is_named(void **state) {
    rig *r = *state;
    kiln_webgpu_encoder encoder;
    kiln_state *cache = r->g->state;
    WGPURenderBundleEncoder bundle = begin_bundle(r, &encoder);
    kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_STENCIL_REFERENCE});
    assert_false(kiln_webgpu_encoder_end(&encoder, &r->error));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "outside a render pass");
    wgpuRenderBundleEncoderRelease(bundle);

    GPU_CALL(r->g, begin_pass, r->target, true);
    kiln_webgpu_encoder_begin(&encoder, host_of(r)->pass, cache);
    kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_STENCIL_REFERENCE});
    kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_BLEND_CONSTANTS});
    RIG_OK(kiln_webgpu_encoder_end(&encoder, &r->error));
    kiln_state_set_push_constants(cache, &(kiln_layout){0},
                                  &(kiln_push_constants){"1234", 0, 4, 0});
    assert_false(kiln_webgpu_encoder_end(&encoder, &r->error));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "no push constants");
    kiln_webgpu_encoder_begin(&encoder, host_of(r)->pass, cache);
    kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_FRONT_FACE});
    assert_false(kiln_webgpu_encoder_end(&encoder, &r->error));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "in the pipeline's state");
    for (int32_t i = 0; i < 2; i++) {
        kiln_webgpu_encoder_begin(&encoder, host_of(r)->pass, cache);
        kiln_state_set_dynamic(cache,
                               &(kiln_dynamic){KILN_DYNAMIC_SCISSOR, .scissor = {-i, i - 1, 1, 1}});
        kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_FRONT_FACE});
        assert_false(kiln_webgpu_encoder_end(&encoder, &r->error));
        rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "scissor");
    }
    rig_finish(r);
}

#define PLAIN(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)
#define BOTH(name)                                                                                 \
    PLAIN(name), {                                                                                 \
#name ", asynchronously", name, open_late_rig, close_rig, NULL                             \
    }

int main(void) {
    const struct CMUnitTest tests[] = {BOTH(errors_stay_with_whoever_made_them),
                                       BOTH(a_wrong_group_for_priming_fails_the_item),
                                       BOTH(values_that_would_panic_are_refused),
                                       BOTH(a_lost_device_warms_nothing),
                                       BOTH(every_kind_of_resource_gets_a_layout_and_a_stand_in),
                                       BOTH(a_compute_pipeline_runs_with_its_override),
                                       PLAIN(the_worked_example_warms_on_workers),
                                       PLAIN(the_same_pipeline_is_bound_again_after_a_bundle),
                                       PLAIN(a_back_end_needs_all_three_handles),
                                       PLAIN(a_render_pipeline_draws_in_the_hosts_own_calls),
                                       PLAIN(what_webgpu_lacks_is_named)};
    extras = host_pack_open(TEST_PACK);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    host_pack_close(&extras);
    return failed;
}
