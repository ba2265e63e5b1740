/* The inside of the Vulkan back end. */
#ifndef KILN_VULKAN_BACKEND_H
#define KILN_VULKAN_BACKEND_H

#include "backend/shared/states.h"
#include "backend/vulkan/functions.h"

enum {
    KILN_MAX_ATTRIBUTES = 32, /* and vertex bindings */
    KILN_MAX_ATTACHMENTS = 2 * KILN_VULKAN_MAX_COLORS + 2,
    KILN_MAX_DYNAMIC = 64,
    KILN_MAX_CONSTANTS = 32,
    KILN_MAX_BINDINGS = 128,
    KILN_MAX_STAGES = 5
};

/* The parts that VK_EXT_graphics_pipeline_library divides a pipeline into. */
typedef enum kiln_library_kind {
    KILN_LIBRARY_INPUT,
    KILN_LIBRARY_GEOMETRY,
    KILN_LIBRARY_FRAGMENT,
    KILN_LIBRARY_OUTPUT,
    KILN_LIBRARY_COUNT
} kiln_library_kind;

/* A description with its defaults filled in. It holds no pointer into itself and its padding is
 * zero, so each group is hashed as bytes. It never changes once it is added. */
typedef struct kiln_vulkan_state {
    kiln_state_head head;
    kiln_digest library_keys[KILN_LIBRARY_COUNT]; /* of the groups that each library reads */

    struct {
        VkPipelineLayout layout;
        void (*amend)(void *, VkGraphicsPipelineCreateInfo *, VkComputePipelineCreateInfo *);
        void (*bind)(void *, VkCommandBuffer, VkPipelineBindPoint, VkPipelineLayout);
        void *user;
        bool skip_priming;
    } host;
    struct {
        VkRenderPass render_pass;
        uint32_t subpass, subpass_count, attachment_count, view_mask;
        VkAttachmentDescription attachments[KILN_MAX_ATTACHMENTS];
        uint32_t dynamic_count;
        VkDynamicState dynamic[KILN_MAX_DYNAMIC];
    } pass;
    struct {
        uint32_t count, size;
        VkSpecializationMapEntry entries[KILN_MAX_CONSTANTS];
        uint8_t data[KILN_MAX_CONSTANTS * sizeof(uint64_t)];
    } constants;
    struct {
        VkPipelineInputAssemblyStateCreateInfo assembly;
        uint32_t binding_count, attribute_count;
        VkVertexInputBindingDescription bindings[KILN_MAX_ATTRIBUTES];
        VkVertexInputAttributeDescription attributes[KILN_MAX_ATTRIBUTES];
    } input;
    struct {
        VkPipelineTessellationStateCreateInfo tessellation;
        VkPipelineRasterizationStateCreateInfo rasterization;
    } geometry;
    VkPipelineDepthStencilStateCreateInfo depth_stencil;
    struct {
        VkPipelineMultisampleStateCreateInfo info;
        VkSampleMask mask[2];
    } samples;
    struct {
        VkPipelineColorBlendStateCreateInfo blend; /* its attachmentCount counts the colours */
        VkPipelineColorBlendAttachmentState attachments[KILN_VULKAN_MAX_COLORS];
        VkFormat color_formats[KILN_VULKAN_MAX_COLORS], depth_format, stencil_format;
    } output;
} kiln_vulkan_state;

/* What a stand-in for a resource has to look like. */
typedef struct kiln_resource_shape {
    VkImageViewType view_type;
    VkFormat format;
    bool multisampled, shadow;
} kiln_resource_shape;

typedef struct kiln_resource {
    kiln_vulkan_binding binding;
    kiln_resource_shape shape;
    uint32_t size; /* of a block */
} kiln_resource;

/* What a shader stage asks of its pipeline. */
typedef struct kiln_interface {
    kiln_resource *resources;
    uint32_t resource_count, push_constant_bytes;
    uint64_t inputs; /* bit 1 << location */
    char entry[128];
} kiln_interface;

/* A shader module or a pipeline library, shared by the pipelines made from it. */
typedef struct kiln_part {
    kiln_map_node node;
    uint32_t references;
    uint32_t builder; /* the worker that has claimed it */
    bool ready;       /* a pipeline has been made with it; until then it is the builder's alone */
    VkPipeline library;
    VkShaderModule module;
    VkShaderStageFlagBits stage;
    kiln_interface uses;
} kiln_part;

/* Refined pipelines have a cache of their own, which is read only when the first is wanted, on a
 * worker. That leaves less to load before ready. */
typedef enum kiln_cache_kind {
    KILN_CACHE_FOR_READY,
    KILN_CACHE_FOR_REFINING,
    KILN_CACHE_KIND_COUNT
} kiln_cache_kind;

typedef struct kiln_cache {
    kiln_mutex mutex;       /* held while it is opened or saved */
    VkPipelineCache handle; /* does not change once it is open */
    uint64_t saved_checksum;
} kiln_cache;

typedef struct kiln_priming kiln_priming;

/* The object behind a kiln_compiled. */
typedef struct kiln_vulkan_object {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    const kiln_vulkan_layout *reflected; /* NULL if the layout is the host's */
    const kiln_vulkan_state *state;
    VkShaderStageFlags stages;
    kiln_cache_kind cache;
    bool compiled; /* the driver did more for it than read its cache */
    uint32_t module_count;
    kiln_part *modules[KILN_MAX_STAGES];
    kiln_part *libraries[KILN_LIBRARY_COUNT]; /* only in a draft */
    kiln_priming *priming;                    /* while it is under way */
} kiln_vulkan_object;

typedef struct kiln_stand_ins kiln_stand_ins;

struct kiln_vulkan {
    /* These do not change. */
    kiln_backend backend;
    kiln_vulkan_desc desc;
    kiln_vulkan_calls vk;
    VkDevice device;
    const VkAllocationCallbacks *callbacks;
    VkPhysicalDeviceProperties properties;
    VkDriverId driver;
    uint32_t version, timestamp_bits;

    kiln_states states;
    kiln_cache caches[KILN_CACHE_KIND_COUNT];

    /* The mutex guards these. */
    kiln_mutex mutex;
    kiln_map parts, layouts_by_key, layouts_by_handle;
    kiln_vulkan_stats stats;
    bool lost;

    /* These are the owning thread's. */
    VkCommandPool command_pool;
    kiln_stand_ins *stand_ins;
};

/* Fails on anything but VK_SUCCESS, and notes a lost device. Takes the mutex. */
bool kiln_vulkan_check(kiln_vulkan *vulkan, VkResult result, const char *call, kiln_error *error);

/* KILN_VK(vulkan, error, BindBufferMemory, buffer, memory, 0) passes the device too. */
#define KILN_VK(vulkan, error, name, ...)                                                          \
    kiln_vulkan_check(vulkan, (vulkan)->vk.name((vulkan)->device, __VA_ARGS__), "vk" #name, error)

/* The same for vkCreateFence and its like. A handle is undefined after a failure, so it is cleared,
 * and can then be destroyed with the rest. */
#define KILN_VK_CREATE(vulkan, error, type, info, handle)                                          \
    (KILN_VK(vulkan, error, Create##type, info, (vulkan)->callbacks, handle) ||                    \
     (*(handle) = VK_NULL_HANDLE, false))

/* DONE, or else FAILED or DEVICE_LOST, whichever the failure was. */
kiln_outcome kiln_vulkan_outcome(kiln_vulkan *vulkan, bool succeeded);

/* ---- cache.c ---- */

/* Does nothing if it is open. */
bool kiln_vulkan_open_cache(kiln_vulkan *vulkan, kiln_cache_kind kind, kiln_error *error);
bool kiln_vulkan_save_caches(void *user, kiln_error *error);

/* ---- states.c ---- */

bool kiln_vulkan_is_dynamic(const kiln_vulkan_state *state, VkDynamicState wanted);

/* ---- interface.c ---- */

bool kiln_interface_read(kiln_interface *uses, const kiln_allocator *allocator,
                         kiln_decoder *decoder, uint32_t reflection, kiln_error *error);
void kiln_interface_release(kiln_interface *uses, const kiln_allocator *allocator);

/* ---- layouts.c ---- */

/* Sets the object's layout from its state or its modules, and checks that they agree. */
bool kiln_vulkan_choose_layout(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error);
void kiln_vulkan_release_layouts(kiln_vulkan *vulkan);

/* ---- parts.c ---- */

/* Takes a reference to the part for each key, claiming those that do not exist yet. If another
 * worker is still making one, it takes none and gives PENDING, and that worker in `awaits`. */
kiln_outcome kiln_parts_acquire(kiln_vulkan *vulkan, const kiln_digest *keys, uint32_t count,
                                uint32_t worker, kiln_part **parts, uint32_t *awaits,
                                kiln_error *error);
/* Lets other workers use the parts that an object claimed. */
void kiln_parts_share(kiln_vulkan *vulkan, kiln_vulkan_object *object);
void kiln_parts_release(kiln_vulkan *vulkan, kiln_part *const *parts, uint32_t count);

kiln_outcome kiln_vulkan_acquire_modules(kiln_vulkan *vulkan, const kiln_request *request,
                                         kiln_vulkan_object *object, uint32_t *awaits,
                                         kiln_error *error);

/* ---- create.c ---- */

bool kiln_vulkan_check_inputs(const kiln_vulkan_object *object, kiln_error *error);
bool kiln_vulkan_create_whole(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error);
kiln_outcome kiln_vulkan_create_draft(kiln_vulkan *vulkan, kiln_vulkan_object *object,
                                      uint32_t worker, uint32_t *awaits, kiln_error *error);

/* ---- prime.c ---- */

kiln_outcome kiln_vulkan_prime(void *user, kiln_compiled *compiled, kiln_error *error);
kiln_outcome kiln_vulkan_poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                              kiln_error *error);
/* Waits for the object's priming, if there is any, and frees what it used. */
void kiln_vulkan_end_priming(kiln_vulkan *vulkan, kiln_vulkan_object *object);

#endif
