/* Tiny resources for priming draws, made when first needed and kept. Owning thread only. */
#ifndef KILN_VULKAN_STAND_INS_H
#define KILN_VULKAN_STAND_INS_H

#include "backend/vulkan/backend.h"

enum {
    KILN_STAND_IN_SIZE = 4 /* texels each way */
};

/* Each records the commands that put the resource in a defined state, so none may be called inside
 * a render pass. */

/* A buffer of zeros. */
bool kiln_stand_in_buffer(kiln_vulkan *vulkan, VkCommandBuffer commands, VkBuffer *buffer,
                          kiln_error *error);

/* An image for attachment number `slot`, in `description`'s initial layout. */
bool kiln_stand_in_attachment(kiln_vulkan *vulkan, VkCommandBuffer commands,
                              const VkAttachmentDescription *description, uint32_t slot,
                              uint32_t view_mask, VkImageView *view, kiln_error *error);

/* Makes descriptor sets for an object's layout, in a new pool, and binds them. Needs
 * a reflected layout, and the buffer. */
bool kiln_stand_in_sets(kiln_vulkan *vulkan, VkCommandBuffer commands,
                        const kiln_vulkan_object *object, VkPipelineBindPoint point,
                        VkDescriptorPool *pool, kiln_error *error);

void kiln_stand_ins_destroy(kiln_vulkan *vulkan);

#endif
