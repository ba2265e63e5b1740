/* The Vulkan back end for warm-up, on the host's own device and loader. Needs Vulkan 1.1.
 *
 *     vulkan = kiln_vulkan_create(&(kiln_vulkan_desc){...the host's handles...}, &error);
 *     kiln_vulkan_add_state(vulkan, &(kiln_vulkan_state_desc){.color_formats = {format}}, &state,
 *                           &error);
 *     warmup = kiln_warmup_create(&(kiln_warmup_desc){.backend = kiln_vulkan_backend(vulkan)},
 *                                 &error);
 *
 * It serves one warm-up at a time. All calls but kiln_vulkan_destroy are safe on any thread. */
#ifndef SHADERKILN_VULKAN_H
#define SHADERKILN_VULKAN_H

#include "backend.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_VULKAN_MAX_SETS 8
#define KILN_VULKAN_MAX_COLORS 8

/* ---- The back end ---- */

typedef struct kiln_vulkan kiln_vulkan;

typedef struct kiln_vulkan_desc {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t api_version; /* that the instance was made for; 0 means 1.1 */

    /* For priming draws, which are submitted inside kiln_warmup_frame and kiln_catalog_wait. No
     * other thread may use the queue then, unless `submit` stands in for vkQueueSubmit. */
    VkQueue queue;
    uint32_t queue_family;
    VkResult (*submit)(void *user, const VkSubmitInfo *info, VkFence fence);
    void *user;

    /* The device was made with the graphicsPipelineLibrary feature. */
    bool has_pipeline_libraries;
    /* Link drafts from shared libraries to be ready sooner, and replace each by an ordinary
     * pipeline afterwards. AUTO: on NVIDIA's driver, where that measures faster. */
    kiln_choice libraries;
    /* Draw once with each pipeline, touching no pixel, before it counts as warm. AUTO: on CPU
     * devices such as lavapipe, which compile at the first draw. */
    kiln_choice priming;

    kiln_storage
        storage; /* for the pipeline cache and learned costs; the folder's text is copied */
    const VkAllocationCallbacks *vulkan_allocator; /* must outlive the back end */
    kiln_allocator allocator;
} kiln_vulkan_desc;

/* Loads the pipeline cache. One that is damaged or another driver's never reaches the driver. */
KILN_API kiln_vulkan *kiln_vulkan_create(const kiln_vulkan_desc *desc, kiln_error *error);

/* After the warm-up is destroyed or detached, and before the device is destroyed. Accepts NULL. */
KILN_API void kiln_vulkan_destroy(kiln_vulkan *vulkan);

KILN_API const kiln_backend *kiln_vulkan_backend(const kiln_vulkan *vulkan);

/* A resolved pipeline's handles. The casts are right on 32-bit systems too. */
static inline VkPipeline kiln_vulkan_pipeline(kiln_pipeline pipeline) {
    return (VkPipeline)pipeline.handle;
}

static inline VkPipelineLayout kiln_vulkan_pipeline_layout(kiln_pipeline pipeline) {
    return (VkPipelineLayout)pipeline.layout;
}

typedef enum kiln_cache_status {
    KILN_CACHE_ABSENT,
    KILN_CACHE_LOADED,
    KILN_CACHE_DAMAGED,
    KILN_CACHE_FOREIGN /* from another device or driver */
} kiln_cache_status;

typedef struct kiln_vulkan_stats {
    bool uses_libraries, primes; /* how the two choices came out */
    kiln_cache_status cache;
    uint64_t cache_bytes;                   /* as loaded */
    uint32_t pipelines, libraries, modules; /* alive now */
    uint32_t drafts;                        /* among those pipelines */
    uint64_t compiles;   /* pipelines and libraries made from shader code so far */
    uint64_t cache_hits; /* among them, by the driver's own account; needs Vulkan 1.3 */
    uint64_t primed;
} kiln_vulkan_stats;

KILN_API kiln_vulkan_stats kiln_vulkan_describe(kiln_vulkan *vulkan);

/* ---- Render states ---- */

/* All that makes a pipeline besides its shaders. A compute pipeline ignores the target and the
 * fixed stages. Everything is copied, but handles must outlive the back end's use of the state. */
typedef struct kiln_vulkan_state_desc {
    const char *name; /* for messages and for remembering costs; at most 63 bytes are kept */
    /* The host's own, or one from kiln_vulkan_reflect. Without it, each pipeline gets a layout of
     * just what its variant uses: see kiln_vulkan_find_layout. */
    VkPipelineLayout layout;
    const VkSpecializationInfo *specialization; /* up to 32 constants, for all stages */

    /* The target, for dynamic rendering. Colours count up to the last that is not UNDEFINED. */
    VkFormat color_formats[KILN_VULKAN_MAX_COLORS];
    VkFormat depth_format, stencil_format;
    uint32_t view_mask;
    /* Or a render pass, with the attachments (up to 18) and subpasses that it was made from. */
    VkRenderPass render_pass;
    const VkRenderPassCreateInfo *render_pass_info;
    uint32_t subpass;

    bool skip_priming; /* on drivers that would be primed */

    /* Each may be NULL, for the default beside it. sType is not read; pNext must be NULL. */
    const VkPipelineVertexInputStateCreateInfo *vertex_input;     /* none; up to 32 attributes */
    const VkPipelineInputAssemblyStateCreateInfo *input_assembly; /* a triangle list */
    const VkPipelineTessellationStateCreateInfo *tessellation;    /* 3 control points */
    const VkPipelineRasterizationStateCreateInfo *rasterization;  /* filled, and not culled */
    const VkPipelineMultisampleStateCreateInfo *multisample;      /* 1 sample, or the subpass's */
    const VkPipelineDepthStencilStateCreateInfo *depth_stencil;   /* with depth: LESS, and write */
    const VkPipelineColorBlendStateCreateInfo *color_blend;       /* write RGBA, and no blending */
    const VkPipelineDynamicStateCreateInfo *dynamic; /* besides the one viewport and scissor */

    /* Has the last word on the create info, of which one is NULL: to chain an extension, say.
     * Whatever it points the info at must outlast the compile. Runs on workers. A state with it is
     * never linked from libraries. */
    void (*amend)(void *user, VkGraphicsPipelineCreateInfo *graphics,
                  VkComputePipelineCreateInfo *compute);
    /* Binds descriptor sets for the priming draw, and may set dynamic state. The draw shades a few
     * vertices and no fragment. Without it, stand-ins are bound, which needs a reflected layout.
     * lavapipe also compiles for each texture's format and sampler, so bind typical ones here. */
    void (*bind)(void *user, VkCommandBuffer commands, VkPipelineBindPoint point,
                 VkPipelineLayout layout);
    void *user;
} kiln_vulkan_state_desc;

/* Gives the number for kiln_item.state. Descriptions that differ only in name get the same one. */
KILN_API bool kiln_vulkan_add_state(kiln_vulkan *vulkan, const kiln_vulkan_state_desc *desc,
                                    uint32_t *state, kiln_error *error);

/* ---- Layouts from reflection ---- */

typedef struct kiln_vulkan_binding {
    uint32_t set, binding;
    VkDescriptorType type;
    uint32_t count;
} kiln_vulkan_binding;

/* Lives as long as the back end. Bindings and push constants are for VK_SHADER_STAGE_ALL, and push
 * constants take at least 128 bytes, so that layouts with equal sets are compatible. */
typedef struct kiln_vulkan_layout {
    VkPipelineLayout handle;
    VkDescriptorSetLayout sets[KILN_VULKAN_MAX_SETS];
    uint32_t set_count, binding_count, push_constant_bytes;
    const kiln_vulkan_binding *bindings; /* by set, then binding; up to 128 */
} kiln_vulkan_layout;

/* One layout that serves all of these variants, so that they can share descriptor sets, and share
 * more libraries. It fails if they disagree about a binding. */
KILN_API const kiln_vulkan_layout *kiln_vulkan_reflect(kiln_vulkan *vulkan, const kiln_pack *pack,
                                                       const kiln_variant *variants, uint32_t count,
                                                       kiln_error *error);

/* NULL for a layout that is the host's own. */
KILN_API const kiln_vulkan_layout *kiln_vulkan_find_layout(kiln_vulkan *vulkan,
                                                           VkPipelineLayout handle);

#ifdef __cplusplus
}
#endif
#endif
