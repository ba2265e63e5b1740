/* What the manual's C snippets take for granted: the reader's own variables and functions, and
 * objects that another page makes. It comes after all public headers. */
#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <stdio.h>

extern kiln_error error;

/* Packs and building */
extern const void *bytes;
extern const char *text;
extern size_t size;
extern bool bumpy;
extern kiln_pack *pack, *new_pack;
extern kiln_decoder *decoder;
extern kiln_variant variant;
extern kiln_program program;
extern kiln_module code;
extern kiln_build_stats stats;

/* Warm-up */
extern const kiln_backend *backend;
extern kiln_warmup *warmup;
extern kiln_catalog *catalog, *level;
extern kiln_ticket ticket;
extern kiln_item items[];
extern uint32_t count, item, opaque;
extern kiln_pipeline grey;
extern kiln_usage_file *log;
uint64_t make_pipeline(void *user, uint32_t shader, uint32_t state);
const char *last_driver_message(void *user);

/* Drawing */
extern kiln_draw_list *list;
extern kiln_draw draws[];
extern uint32_t draw_count, max_draws, transform_count, values[];
extern uint64_t keys[];
extern float transforms[][16];
extern void *instance_memory, *indirect_memory;
extern kiln_instances instances;
extern kiln_indirect indirect;
extern kiln_pass pass;
extern kiln_pipeline_binding pipeline;

#if defined(PAGE_VULKAN_H) || defined(PAGE_WEBGPU_H) || defined(PAGE_GLES_H)
extern uint32_t state;
#else
extern kiln_state *state;
#endif

/* The graphics API */
#if defined(PAGE_WEBGPU_MD) || defined(PAGE_WEBGPU_H) || defined(PAGE_WEBGPU_ENCODER_H)

extern WGPUInstance instance;
extern WGPUAdapter adapter;
extern WGPUDevice device;
extern WGPUQueue queue;
extern WGPURenderPassEncoder render_pass;
extern WGPUBuffer instance_buffer;
extern WGPUBindGroupLayoutDescriptor group_layout_descriptors[2];
extern WGPUVertexBufferLayout vertex_layout;
extern WGPUDepthStencilState depth;
extern WGPUColorTargetState target;
extern kiln_webgpu *webgpu;

#elif defined(PAGE_GLES_MD) || defined(PAGE_GLES_H) || defined(PAGE_GLES_ENCODER_H)

extern GLuint instance_buffer, material_buffer, texture, sampler;
extern kiln_gles *gles;
extern kiln_gles_encoder *encoder;

#else

extern VkInstance instance;
extern VkPhysicalDevice physical_device;
extern VkPhysicalDeviceFeatures enabled_features;
extern VkPhysicalDeviceLimits limits;
extern VkDevice device;
extern VkQueue queue;
extern uint32_t family;
extern VkCommandBuffer command_buffer;
extern VkBuffer vertex_buffer, index_buffer, indirect_buffer;
extern VkDescriptorSet brick_set, frame_set;
extern VkFormat format;
extern VkPipelineVertexInputStateCreateInfo vertex_input;

#if defined(PAGE_VULKAN_ENCODER_H)
extern kiln_vulkan_encoder vulkan;
#else
extern kiln_vulkan *vulkan;
#endif

#if defined(PAGE_DRAW_H) || defined(PAGE_STATE_H)
extern kiln_encoder encoder;
#else
extern kiln_vulkan_encoder encoder;
#endif

#endif
