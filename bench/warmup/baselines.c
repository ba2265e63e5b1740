#include "baselines.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct factory {
    const scene *s;
    VkPipelineCache cache;
    VkShaderModule modules[MOST_VARIANTS][2];
    kiln_pipeline pipelines[MOST_VARIANTS * STATE_COUNT];
    atomic_uint next;
} factory;

static factory *create_factory(const scene *s, bool with_cache) {
    const kiln_pack *pack = s->pack.pack;
    factory *f = host_allocate(1, sizeof *f);
    VkShaderModule *by_id = host_allocate(kiln_pack_describe(pack).module_count, sizeof *by_id);
    kiln_decoder *decoder;
    MUST(decoder = kiln_decoder_create(pack, &error));
    for (uint32_t i = 0; i < 2 * s->variant_count; i++) {
        kiln_program program;
        kiln_module code;
        MUST(kiln_pack_lookup(pack, &s->variants[i / 2], KILN_TARGET_VULKAN, &program, &error));
        const uint32_t id = program.stages[i % 2].module;
        MUST(kiln_decoder_code(decoder, id, &code, &error));
        const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                               code.size, code.data};
        if (!by_id[id])
            HOST_CHECK(vkCreateShaderModule(s->gpu->device, &info, NULL, &by_id[id]));
        f->modules[i / 2][i % 2] = by_id[id];
    }
    kiln_decoder_destroy(decoder);
    free(by_id);
    f->s = s;
    const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (with_cache)
        HOST_CHECK(vkCreatePipelineCache(s->gpu->device, &info, NULL, &f->cache));
    return f;
}

static void create_pipeline(factory *f, uint32_t item) {
    const kiln_vulkan_state_desc *state = &f->s->states[scene_state(f->s, item)];
    VkPipelineShaderStageCreateInfo stages[2];
    for (int i = 0; i < 2; i++)
        stages[i] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
            .module = f->modules[scene_variant(f->s, item)][i],
            .pName = "main"};
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &(VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  NULL, 0, 1, state->color_formats,
                                                  state->depth_format, VK_FORMAT_UNDEFINED},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = state->vertex_input,
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                .viewportCount = 1,
                .scissorCount = 1},
        .pRasterizationState = state->rasterization,
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState = state->depth_stencil,
        .pColorBlendState = state->color_blend,
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 2,
                (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}},
        .layout = state->layout};
    VkPipeline pipeline;
    HOST_CHECK(vkCreateGraphicsPipelines(f->s->gpu->device, f->cache, 1, &info, NULL, &pipeline));
    f->pipelines[item].handle = (uint64_t)pipeline;
}

static void *work(void *argument) {
    factory *f = argument;
    for (uint32_t item; (item = f->next++) < f->s->item_count;)
        create_pipeline(f, item);
    return NULL;
}

double baseline_pool(const scene *s, uint32_t threads, bool with_cache) {
    factory *f = create_factory(s, with_cache);
    pthread_t pool[KILN_MAX_WORKERS];
    const double start = host_now_ms();
    for (uint32_t i = 0; i < threads; i++)
        if (pthread_create(&pool[i], NULL, work, f))
            host_fail("cannot start a thread");
    for (uint32_t i = 0; i < threads; i++)
        pthread_join(pool[i], NULL);
    const double elapsed = host_now_ms() - start;
    free(f);
    return elapsed;
}

double baseline_first_use(const scene *s, uint32_t per_frame) {
    factory *f = create_factory(s, true);
    double worst = 0;
    scene_draw(s, f->pipelines);
    /* Twelve frames are enough to find a bad one. A prime stride meets the items out of order. */
    for (uint32_t met = 0; met < 12 * per_frame && met < s->item_count;) {
        const double start = host_now_ms();
        for (const uint32_t end = met + per_frame; met < end && met < s->item_count; met++)
            create_pipeline(f, met * 7919 % s->item_count);
        scene_draw(s, f->pipelines);
        const double elapsed = host_now_ms() - start;
        worst = elapsed > worst ? elapsed : worst;
    }
    free(f);
    return worst;
}
