#include "by_hand.h"

#include "portable/gles.h"
#include "portable/vulkan.h"
#include "scene.h"

#include <GLES2/gl2ext.h>

/* The three statements see `pipeline`, `material`, `first` and `object`. */
#define FOR_EACH_DRAW(scene, bind_pipeline, bind_material, draw)                                   \
    do {                                                                                           \
        const uint64_t *keys = (scene)->keys;                                                      \
        const uint32_t *objects = (scene)->objects;                                                \
        uint32_t pipeline = UINT32_MAX, material = UINT32_MAX;                                     \
        for (size_t i = 0, count = (scene)->count; i < count; i++) {                               \
            const uint64_t key = keys[i];                                                          \
            const uint32_t first = (key >> SCENE_MESH_SHIFT & SCENE_FIELD_MASK) * MESH_CORNERS;    \
            const uint32_t object = objects[i];                                                    \
            if (pipeline != key >> SCENE_PIPELINE_SHIFT) {                                         \
                pipeline = (uint32_t)(key >> SCENE_PIPELINE_SHIFT);                                \
                bind_pipeline;                                                                     \
            }                                                                                      \
            if (material != (key >> SCENE_MATERIAL_SHIFT & SCENE_FIELD_MASK)) {                    \
                material = key >> SCENE_MATERIAL_SHIFT & SCENE_FIELD_MASK;                         \
                bind_material;                                                                     \
            }                                                                                      \
            (draw);                                                                                \
        }                                                                                          \
    } while (0)

/* With the driver's own entry points, as a loader such as volk gives them. */
static void draw_vulkan(const gpu_vulkan *g, const hand_scene *scene) {
#define LOAD(name)                                                                                 \
    const PFN_vk##name name = (PFN_vk##name)vkGetDeviceProcAddr(g->host->device, "vk" #name)
    LOAD(CmdBindPipeline);
    LOAD(CmdBindDescriptorSets);
    LOAD(CmdDrawIndexed);
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    const VkBuffer buffers[] = {(VkBuffer)scene->vertices, (VkBuffer)scene->counting};
    VkCommandBuffer commands = g->host->commands;
    vkCmdBindVertexBuffers(commands, 0, 2, buffers, (const VkDeviceSize[2]){0});
    vkCmdBindIndexBuffer(commands, (VkBuffer)scene->indices, 0, VK_INDEX_TYPE_UINT16);
    CmdBindDescriptorSets(commands, point, g->layout, 0, 1,
                          &(VkDescriptorSet){(VkDescriptorSet)scene->places}, 0, NULL);
    FOR_EACH_DRAW(
        scene, CmdBindPipeline(commands, point, kiln_vulkan_pipeline(scene->pipelines[pipeline])),
        CmdBindDescriptorSets(commands, point, g->layout, 1, 1,
                              &(VkDescriptorSet){(VkDescriptorSet)scene->materials[material]}, 0,
                              NULL),
        CmdDrawIndexed(commands, MESH_CORNERS, 1, first, 0, object));
}

#ifdef GPU_HAS_WEBGPU
#include "portable/webgpu.h"

static void draw_webgpu(const gpu_webgpu *g, const hand_scene *scene) {
    WGPURenderPassEncoder pass = g->pass;
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, object_of(scene->vertices), 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 1, object_of(scene->counting), 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, object_of(scene->indices), WGPUIndexFormat_Uint16, 0,
                                        WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, object_of(scene->places), 0, NULL);
    FOR_EACH_DRAW(
        scene, wgpuRenderPassEncoderSetPipeline(pass, object_of(scene->pipelines[pipeline].handle)),
        wgpuRenderPassEncoderSetBindGroup(pass, 1, object_of(scene->materials[material]), 0, NULL),
        wgpuRenderPassEncoderDrawIndexed(pass, MESH_CORNERS, 1, first, 0, object));
}
#endif

static const kiln_gles_binding *bindings_of(kiln_handle group) {
    return ((const kiln_gles_group *)(uintptr_t)group)->bindings;
}

/* Binds a texture's sampler too, and leaves its unit active. */
static GLuint bind_once(const gpu_gles *g, uint32_t set, const kiln_gles_binding *binding) {
    uint32_t point;
    MUST(kiln_gles_binding_point(g->backend, set, binding, &point, &error));
    if (binding->target == GL_TEXTURE_2D) {
        glActiveTexture(GL_TEXTURE0 + point);
        glBindTexture(GL_TEXTURE_2D, binding->object);
        glBindSampler(point, binding->sampler);
    }
    return point;
}

static void bind_gles_material(GLuint block, const kiln_gles_binding *bindings) {
    glBindBufferBase(GL_UNIFORM_BUFFER, block, bindings[0].object);
    glBindTexture(GL_TEXTURE_2D, bindings[1].object);
}

/* ES 3.0 would need a call more for each draw, so this takes the extension that spares it. */
static void draw_gles(const gpu_gles *g, const hand_scene *scene) {
    const PFNGLDRAWELEMENTSINSTANCEDBASEINSTANCEEXTPROC draw_from =
        (PFNGLDRAWELEMENTSINSTANCEDBASEINSTANCEEXTPROC)eglGetProcAddress(
            "glDrawElementsInstancedBaseInstanceEXT");
    bind_once(g, 0, bindings_of(scene->places));
    const GLuint block = bind_once(g, 1, &bindings_of(scene->materials[0])[0]);
    bind_once(g, 1, &bindings_of(scene->materials[0])[1]);
    glEnable(GL_DEPTH_TEST);
    glFrontFace(GL_CW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, (GLuint)scene->indices);
    glBindBuffer(GL_ARRAY_BUFFER, (GLuint)scene->vertices);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glBindBuffer(GL_ARRAY_BUFFER, (GLuint)scene->counting);
    glVertexAttribIPointer(1, 1, GL_UNSIGNED_INT, 0, NULL);
    glVertexAttribDivisor(1, 1);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    FOR_EACH_DRAW(scene, glUseProgram(kiln_gles_program(scene->pipelines[pipeline])),
                  bind_gles_material(block, bindings_of(scene->materials[material])),
                  draw_from(GL_TRIANGLES, MESH_CORNERS, GL_UNSIGNED_SHORT,
                            (const void *)(first * sizeof(uint16_t)), 1, object));
}

void draw_by_hand(gpu_device *g, const hand_scene *scene) {
    if (g->api == &gpu_vulkan_api)
        draw_vulkan((const gpu_vulkan *)g, scene);
    else if (g->api == &gpu_gles_api)
        draw_gles((const gpu_gles *)g, scene);
#ifdef GPU_HAS_WEBGPU
    else
        draw_webgpu((const gpu_webgpu *)g, scene);
#endif
}
