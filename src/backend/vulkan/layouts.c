/* Pipeline layouts from reflection. Equal ones are made once. */
#include "backend/vulkan/backend.h"

#include "core/error.h"
#include "core/memory.h"
#include "warmup/list.h"

#include <string.h>

/* The union of some stages' needs. It has no padding, so its used part is hashed as bytes. */
typedef struct plan {
    uint32_t push_constant_bytes, count;
    kiln_vulkan_binding bindings[KILN_MAX_BINDINGS];
} plan;

typedef struct layout_record {
    kiln_map_node by_key, by_handle;
    kiln_vulkan_layout layout;
    kiln_vulkan_binding bindings[];
} layout_record;

static size_t record_size(uint32_t binding_count) {
    return sizeof(layout_record) + binding_count * sizeof(kiln_vulkan_binding);
}

/* Where a binding is, or belongs, in a sorted list. */
static uint32_t position(const kiln_vulkan_binding *bindings, uint32_t count,
                         const kiln_vulkan_binding *wanted, bool *found) {
    uint32_t at = 0;
    while (at < count && (bindings[at].set != wanted->set ? bindings[at].set < wanted->set
                                                          : bindings[at].binding < wanted->binding))
        at++;
    *found =
        at < count && bindings[at].set == wanted->set && bindings[at].binding == wanted->binding;
    return at;
}

static bool plan_binding(plan *layout, const kiln_vulkan_binding *binding, kiln_error *error) {
    bool found;
    const uint32_t at = position(layout->bindings, layout->count, binding, &found);
    kiln_vulkan_binding *slot = layout->bindings + at;
    const char *problem = NULL;
    if (!binding->count)
        problem = "is an array with no size";
    else if (binding->set >= KILN_VULKAN_MAX_SETS || (!found && layout->count == KILN_MAX_BINDINGS))
        problem = "is past the 8 sets and 128 bindings of a reflected layout";
    else if (found && slot->type != binding->type)
        problem = "is used as two kinds of resource";
    if (problem)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                         "set %u, binding %u %s; give the state a layout of your own", binding->set,
                         binding->binding, problem);
    if (!found)
        memmove(slot + 1, slot, (layout->count++ - at) * sizeof *slot);
    if (!found || slot->count < binding->count)
        *slot = *binding;
    return true;
}

static bool plan_stage(plan *layout, const kiln_interface *uses, kiln_error *error) {
    if (uses->push_constant_bytes > layout->push_constant_bytes)
        layout->push_constant_bytes = (uses->push_constant_bytes + 3) & ~3u;
    for (uint32_t i = 0; i < uses->resource_count; i++)
        if (!plan_binding(layout, &uses->resources[i].binding, error))
            return false;
    return true;
}

static void start_plan(plan *layout) {
    layout->push_constant_bytes = 128; /* which every device has */
    layout->count = 0;
}

static bool create_set(kiln_vulkan *vulkan, const plan *wanted, uint32_t set,
                       VkDescriptorSetLayout *handle, kiln_error *error) {
    VkDescriptorSetLayoutBinding bindings[KILN_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (const kiln_vulkan_binding *at = wanted->bindings; at < wanted->bindings + wanted->count;
         at++)
        if (at->set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                at->binding, at->type, at->count,
                at->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                                : VK_SHADER_STAGE_ALL,
                NULL};
    return KILN_VK_CREATE(vulkan, error, DescriptorSetLayout, &info, handle);
}

static bool create_handles(kiln_vulkan *vulkan, const plan *wanted, kiln_vulkan_layout *layout,
                           kiln_error *error) {
    const VkPhysicalDeviceLimits *limits = &vulkan->properties.limits;
    const uint32_t set_count = wanted->count ? wanted->bindings[wanted->count - 1].set + 1 : 0;
    if (set_count > limits->maxBoundDescriptorSets ||
        wanted->push_constant_bytes > limits->maxPushConstantsSize)
        return KILN_FAIL(
            error, KILN_ERROR_LIMIT,
            "it needs %u sets and %u bytes of push constants; the device has %u and %u", set_count,
            wanted->push_constant_bytes, limits->maxBoundDescriptorSets,
            limits->maxPushConstantsSize);
    for (; layout->set_count < set_count; layout->set_count++)
        if (!create_set(vulkan, wanted, layout->set_count, &layout->sets[layout->set_count], error))
            return false;
    const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, wanted->push_constant_bytes};
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = set_count,
                                             .pSetLayouts = layout->sets,
                                             .pushConstantRangeCount = 1,
                                             .pPushConstantRanges = &range};
    return KILN_VK_CREATE(vulkan, error, PipelineLayout, &info, &layout->handle);
}

static void destroy_record(kiln_vulkan *vulkan, layout_record *record) {
    const kiln_vulkan_layout *layout = &record->layout;
    vulkan->vk.DestroyPipelineLayout(vulkan->device, layout->handle, vulkan->callbacks);
    for (uint32_t set = 0; set < layout->set_count; set++)
        vulkan->vk.DestroyDescriptorSetLayout(vulkan->device, layout->sets[set], vulkan->callbacks);
    kiln_release(&vulkan->desc.allocator, record, 1, record_size(layout->binding_count));
}

static kiln_digest handle_key(VkPipelineLayout handle) {
    return kiln_hash128(&handle, sizeof handle);
}

/* Finds a layout by key. If there is none and `made` is not NULL, that one is added. */
static layout_record *find_or_add(kiln_vulkan *vulkan, kiln_digest key, layout_record *made,
                                  kiln_error *error) {
    const kiln_allocator *allocator = &vulkan->desc.allocator;
    kiln_lock(&vulkan->mutex);
    layout_record *record = (layout_record *)kiln_map_find(&vulkan->layouts_by_key, key);
    if (!record && made && kiln_map_reserve(&vulkan->layouts_by_key, allocator, 1, error) &&
        kiln_map_reserve(&vulkan->layouts_by_handle, allocator, 1, error)) {
        record = made;
        record->by_key.key = key;
        record->by_handle.key = handle_key(record->layout.handle);
        kiln_map_insert(&vulkan->layouts_by_key, &record->by_key);
        kiln_map_insert(&vulkan->layouts_by_handle, &record->by_handle);
    }
    kiln_unlock(&vulkan->mutex);
    return record;
}

static const kiln_vulkan_layout *realize(kiln_vulkan *vulkan, const plan *wanted,
                                         kiln_error *error) {
    const size_t binding_bytes = wanted->count * sizeof *wanted->bindings;
    const kiln_digest key = kiln_hash128(wanted, offsetof(plan, bindings) + binding_bytes);
    layout_record *record = find_or_add(vulkan, key, NULL, error);
    if (record)
        return &record->layout;
    layout_record *made =
        kiln_allocate_zeroed(&vulkan->desc.allocator, 1, record_size(wanted->count), error);
    if (!made)
        return NULL;
    made->layout.bindings = memcpy(made->bindings, wanted->bindings, binding_bytes);
    made->layout.binding_count = wanted->count;
    made->layout.push_constant_bytes = wanted->push_constant_bytes;
    if (create_handles(vulkan, wanted, &made->layout, error))
        record = find_or_add(vulkan, key, made, error);
    if (record != made)
        destroy_record(vulkan, made);
    return record ? &record->layout : NULL;
}

const kiln_vulkan_layout *kiln_vulkan_find_layout(kiln_vulkan *vulkan, VkPipelineLayout handle) {
    kiln_lock(&vulkan->mutex);
    kiln_map_node *node = kiln_map_find(&vulkan->layouts_by_handle, handle_key(handle));
    kiln_unlock(&vulkan->mutex);
    return node ? &KILN_CONTAINER(node, layout_record, by_handle)->layout : NULL;
}

static bool check_cover(const kiln_vulkan_layout *layout, const kiln_interface *uses,
                        kiln_error *error) {
    for (uint32_t i = 0; i < uses->resource_count; i++) {
        const kiln_vulkan_binding *used = &uses->resources[i].binding;
        bool found;
        const kiln_vulkan_binding *has =
            layout->bindings + position(layout->bindings, layout->binding_count, used, &found);
        if (!found || has->type != used->type || has->count < used->count)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "the state's layout does not cover set %u, binding %u; give this "
                             "variant to kiln_vulkan_reflect too",
                             used->set, used->binding);
    }
    return uses->push_constant_bytes <= layout->push_constant_bytes ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                     "the state's layout does not cover %u bytes of push constants",
                     uses->push_constant_bytes);
}

bool kiln_vulkan_choose_layout(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_error *error) {
    object->layout = object->state->host.layout;
    if (object->layout) {
        object->reflected = kiln_vulkan_find_layout(vulkan, object->layout);
        for (uint32_t i = 0; object->reflected && i < object->module_count; i++)
            if (!check_cover(object->reflected, &object->modules[i]->uses, error))
                return false;
        return true;
    }
    plan wanted;
    start_plan(&wanted);
    for (uint32_t i = 0; i < object->module_count; i++)
        if (!plan_stage(&wanted, &object->modules[i]->uses, error))
            return false;
    object->reflected = realize(vulkan, &wanted, error);
    if (object->reflected)
        object->layout = object->reflected->handle;
    return object->reflected != NULL;
}

typedef struct survey {
    const kiln_pack *pack;
    const kiln_allocator *allocator;
    kiln_decoder *decoder;
    bool *seen; /* by reflection id */
    plan layout;
} survey;

static bool survey_variant(survey *all, const kiln_variant *variant, kiln_error *error) {
    kiln_program program;
    bool fine = kiln_pack_lookup(all->pack, variant, KILN_TARGET_VULKAN, &program, error);
    for (uint32_t i = 0; fine && i < program.stage_count; i++) {
        const uint32_t id = program.stages[i].reflection;
        kiln_interface uses = {0};
        fine =
            all->seen[id] || (kiln_interface_read(&uses, all->allocator, all->decoder, id, error) &&
                              plan_stage(&all->layout, &uses, error));
        all->seen[id] = true;
        kiln_interface_release(&uses, all->allocator);
    }
    return fine;
}

const kiln_vulkan_layout *kiln_vulkan_reflect(kiln_vulkan *vulkan, const kiln_pack *pack,
                                              const kiln_variant *variants, uint32_t count,
                                              kiln_error *error) {
    const size_t ids = kiln_pack_describe(pack).reflection_count;
    survey all = {.pack = pack, .allocator = &vulkan->desc.allocator};
    start_plan(&all.layout);
    all.seen = kiln_allocate_zeroed(all.allocator, ids, sizeof *all.seen, error);
    all.decoder = all.seen ? kiln_decoder_create(pack, error) : NULL;
    bool fine = all.decoder != NULL;
    for (uint32_t i = 0; fine && i < count; i++)
        fine = survey_variant(&all, &variants[i], error);
    kiln_decoder_destroy(all.decoder);
    kiln_release(all.allocator, all.seen, ids, sizeof *all.seen);
    return fine ? realize(vulkan, &all.layout, error) : NULL;
}

void kiln_vulkan_release_layouts(kiln_vulkan *vulkan) {
    for (kiln_map_node *node = kiln_map_take_all(&vulkan->layouts_by_key), *next; node;
         node = next) {
        next = node->next;
        destroy_record(vulkan, (layout_record *)node);
    }
    kiln_map_release(&vulkan->layouts_by_key, &vulkan->desc.allocator);
    kiln_map_release(&vulkan->layouts_by_handle, &vulkan->desc.allocator);
}
