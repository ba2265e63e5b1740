/* A stage's reflection, in Vulkan's terms and small enough to keep. */
#include "backend/vulkan/backend.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

static const VkDescriptorType descriptor_types[KILN_VARIABLE_KIND_COUNT] = {
    [KILN_VARIABLE_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [KILN_VARIABLE_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [KILN_VARIABLE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [KILN_VARIABLE_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [KILN_VARIABLE_COMBINED_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [KILN_VARIABLE_STORAGE_TEXTURE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [KILN_VARIABLE_UNIFORM_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [KILN_VARIABLE_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [KILN_VARIABLE_INPUT_ATTACHMENT] = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
    [KILN_VARIABLE_ACCELERATION_STRUCTURE] = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};

/* From a GLSL type's name, such as usampler2DArray or samplerCubeShadow. */
static kiln_resource_shape shape_of(const char *type) {
    const bool array = strstr(type, "Array") != NULL;
    kiln_resource_shape shape = {.view_type =
                                     array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                                 .format = VK_FORMAT_R8G8B8A8_UNORM,
                                 .multisampled = strstr(type, "MS") != NULL,
                                 .shadow = strstr(type, "Shadow") != NULL};
    if (strstr(type, "1D"))
        shape.view_type = array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    else if (strstr(type, "3D"))
        shape.view_type = VK_IMAGE_VIEW_TYPE_3D;
    else if (strstr(type, "Cube"))
        shape.view_type = array ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    if (shape.shadow)
        shape.format = VK_FORMAT_D16_UNORM;
    else if (type[0] == 'u')
        shape.format = VK_FORMAT_R32_UINT;
    else if (type[0] == 'i' && type[1] != 'm')
        shape.format = VK_FORMAT_R32_SINT;
    return shape;
}

static void add_variable(kiln_interface *uses, const kiln_variable *variable) {
    if (variable->kind >= KILN_VARIABLE_UNIFORM_BUFFER)
        uses->resources[uses->resource_count++] =
            (kiln_resource){.binding = {variable->set, variable->slot,
                                        descriptor_types[variable->kind], variable->count},
                            .shape = shape_of(variable->type),
                            .size = variable->size};
    else if (variable->kind == KILN_VARIABLE_PUSH_CONSTANTS)
        uses->push_constant_bytes = variable->size;
    else if (variable->kind == KILN_VARIABLE_INPUT && variable->slot < 64)
        for (uint32_t i = 0; i < variable->count && variable->slot + i < 64; i++)
            uses->inputs |= (uint64_t)1 << (variable->slot + i);
}

bool kiln_interface_read(kiln_interface *uses, const kiln_allocator *allocator,
                         kiln_decoder *decoder, uint32_t reflection, kiln_error *error) {
    kiln_reflection read;
    if (!kiln_decoder_reflection(decoder, reflection, &read, error))
        return false;
    const size_t entry_size = strlen(read.entry) + 1;
    if (entry_size > sizeof uses->entry)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "an entry point's name is over %zu bytes long",
                         sizeof uses->entry - 1);
    size_t count = 0;
    for (uint32_t i = 0; i < read.variable_count; i++)
        count += read.variables[i].kind >= KILN_VARIABLE_UNIFORM_BUFFER;
    *uses = (kiln_interface){.resources =
                                 kiln_allocate(allocator, count, sizeof *uses->resources, error)};
    if (!uses->resources)
        return false;
    memcpy(uses->entry, read.entry, entry_size);
    for (uint32_t i = 0; i < read.variable_count; i++)
        add_variable(uses, &read.variables[i]);
    return true;
}

void kiln_interface_release(kiln_interface *uses, const kiln_allocator *allocator) {
    kiln_release(allocator, uses->resources, uses->resource_count, sizeof *uses->resources);
    *uses = (kiln_interface){0};
}
