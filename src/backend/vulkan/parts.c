/* Shader modules and pipeline libraries, shared between pipelines.
 *
 * The first worker to need a part keeps it until its pipeline is made. Others that need it stand
 * aside, so that they find the driver's work in the cache instead of repeating it in parallel. */
#include "backend/vulkan/backend.h"

#include "core/error.h"
#include "core/memory.h"

static kiln_part *claim(kiln_vulkan *vulkan, kiln_digest key, uint32_t worker, kiln_error *error) {
    const kiln_allocator *allocator = &vulkan->desc.allocator;
    kiln_part *part = kiln_map_reserve(&vulkan->parts, allocator, 1, error)
                          ? kiln_allocate(allocator, 1, sizeof *part, error)
                          : NULL;
    if (part) {
        *part = (kiln_part){.node.key = key, .builder = worker};
        kiln_map_insert(&vulkan->parts, &part->node);
    }
    return part;
}

kiln_outcome kiln_parts_acquire(kiln_vulkan *vulkan, const kiln_digest *keys, uint32_t count,
                                uint32_t worker, kiln_part **parts, uint32_t *awaits,
                                kiln_error *error) {
    kiln_outcome outcome = KILN_OUTCOME_DONE;
    kiln_part *found[KILN_MAX_STAGES];
    kiln_lock(&vulkan->mutex);
    for (uint32_t i = 0; i < count; i++) {
        found[i] = (kiln_part *)kiln_map_find(&vulkan->parts, keys[i]);
        if (found[i] && !found[i]->ready) {
            *awaits = found[i]->builder;
            outcome = KILN_OUTCOME_PENDING;
        }
    }
    for (uint32_t i = 0; i < count && outcome == KILN_OUTCOME_DONE; i++) {
        parts[i] = found[i] ? found[i] : claim(vulkan, keys[i], worker, error);
        if (parts[i])
            parts[i]->references++;
        else
            outcome = KILN_OUTCOME_FAILED;
    }
    kiln_unlock(&vulkan->mutex);
    return outcome;
}

static uint32_t *counter(kiln_vulkan *vulkan, const kiln_part *part) {
    return part->module ? &vulkan->stats.modules : &vulkan->stats.libraries;
}

static void share(kiln_vulkan *vulkan, kiln_part *const *parts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (parts[i] && !parts[i]->ready) {
            parts[i]->ready = true;
            ++*counter(vulkan, parts[i]);
        }
}

void kiln_parts_share(kiln_vulkan *vulkan, kiln_vulkan_object *object) {
    kiln_lock(&vulkan->mutex);
    share(vulkan, object->modules, object->module_count);
    share(vulkan, object->libraries, KILN_LIBRARY_COUNT);
    kiln_unlock(&vulkan->mutex);
}

void kiln_parts_release(kiln_vulkan *vulkan, kiln_part *const *parts, uint32_t count) {
    for (uint32_t i = 0; i < count && parts[i]; i++) {
        kiln_part *part = parts[i];
        kiln_lock(&vulkan->mutex);
        const bool last = !--part->references;
        if (last) {
            kiln_map_remove(&vulkan->parts, &part->node);
            *counter(vulkan, part) -= part->ready;
        }
        kiln_unlock(&vulkan->mutex);
        if (!last)
            continue;
        vulkan->vk.DestroyPipeline(vulkan->device, part->library, vulkan->callbacks);
        vulkan->vk.DestroyShaderModule(vulkan->device, part->module, vulkan->callbacks);
        kiln_interface_release(&part->uses, &vulkan->desc.allocator);
        kiln_release(&vulkan->desc.allocator, part, 1, sizeof *part);
    }
}

/* ---- Modules ---- */

/* 0 for the stages of ray-tracing pipelines. */
static const VkShaderStageFlagBits stage_bits[KILN_STAGE_COUNT] = {
    [KILN_STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
    [KILN_STAGE_TESS_CONTROL] = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    [KILN_STAGE_TESS_EVALUATION] = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    [KILN_STAGE_GEOMETRY] = VK_SHADER_STAGE_GEOMETRY_BIT,
    [KILN_STAGE_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
    [KILN_STAGE_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
    [KILN_STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
    [KILN_STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT};

static bool check_stages(const kiln_program *program, VkShaderStageFlags *stages,
                         kiln_error *error) {
    for (uint32_t i = 0; i < program->stage_count; i++) {
        const kiln_stage stage = program->stages[i].stage;
        if (!stage_bits[stage])
            return KILN_FAIL(
                error, KILN_ERROR_UNSUPPORTED,
                "it has a %s stage, and only graphics and compute pipelines are warmed",
                kiln_stage_name(stage));
        *stages |= stage_bits[stage];
    }
    const VkShaderStageFlags first =
        *stages &
        (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT | VK_SHADER_STAGE_COMPUTE_BIT);
    if (!first || first & (first - 1) || program->stage_count > KILN_MAX_STAGES ||
        (first == VK_SHADER_STAGE_COMPUTE_BIT && *stages != first))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "its stages make no pipeline, which starts with a vertex or a mesh stage "
                         "or is one compute stage");
    return true;
}

static bool create_module(kiln_vulkan *vulkan, kiln_decoder *decoder,
                          const kiln_program_stage *stage, kiln_part *part, kiln_error *error) {
    kiln_module code;
    part->stage = stage_bits[stage->stage];
    if (!kiln_interface_read(&part->uses, &vulkan->desc.allocator, decoder, stage->reflection,
                             error) ||
        !kiln_decoder_code(decoder, stage->module, &code, error))
        return false;
    const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = code.size,
                                           .pCode = code.data};
    return KILN_VK_CREATE(vulkan, error, ShaderModule, &info, &part->module);
}

kiln_outcome kiln_vulkan_acquire_modules(kiln_vulkan *vulkan, const kiln_request *request,
                                         kiln_vulkan_object *object, uint32_t *awaits,
                                         kiln_error *error) {
    const kiln_program *program = &request->program;
    if (!check_stages(program, &object->stages, error))
        return KILN_OUTCOME_FAILED;
    kiln_digest keys[KILN_MAX_STAGES];
    object->module_count = program->stage_count;
    for (uint32_t i = 0; i < program->stage_count; i++)
        keys[i] = (kiln_digest){kiln_pack_module_hash(request->pack, program->stages[i].module),
                                program->stages[i].stage};
    const kiln_outcome outcome = kiln_parts_acquire(
        vulkan, keys, object->module_count, request->worker, object->modules, awaits, error);
    if (outcome != KILN_OUTCOME_DONE)
        return outcome;
    kiln_decoder *decoder = NULL;
    bool made = true;
    for (uint32_t i = 0; made && i < object->module_count; i++) {
        if (object->modules[i]->module)
            continue;
        if (!decoder)
            decoder = kiln_decoder_create(request->pack, error);
        made = decoder &&
               create_module(vulkan, decoder, &program->stages[i], object->modules[i], error);
    }
    kiln_decoder_destroy(decoder);
    return kiln_vulkan_outcome(vulkan, made);
}
