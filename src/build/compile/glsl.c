#include "build/compile/glsl.h"

#include "build/compile/khronos.h"

/* Some stages and extensions exist only in later versions of Vulkan. */
static kiln_request with_needed_version(const kiln_request *request) {
    kiln_request raised = *request;
    const bool modern = request->stage >= KILN_STAGE_RAY_GENERATION ||
                        request->stage == KILN_STAGE_TASK || request->stage == KILN_STAGE_MESH;
    uint32_t needed = modern ? 2 : 0;
    for (const char *at = request->text; !needed && (at = strchr(at, '#')); at++)
        needed = !strncmp(at, "#extension GL_KHR_shader_subgroup", 33);
    raised.vulkan_minor = needed > raised.vulkan_minor ? needed : raised.vulkan_minor;
    return raised;
}

void kiln_glsl_compile(const kiln_request *asked, kiln_artifact *artifact) {
    const kiln_request request = with_needed_version(asked);
    kiln_buffer log = {0};
    artifact->entry = *request.entry ? request.entry : "main";
    bool good = kiln_glslang_compile(&request, &artifact->code, &log);
    if (good) {
        kiln_spirv_reflect(request.stage, artifact);
        if (request.auto_bind) {
            kiln_glsl_read_declarations(request.text, artifact);
            kiln_spirv_add_locations(artifact);
        }
        good = !request.optimize || kiln_spirv_optimize(&request, &artifact->code, &log);
    }
    kiln_glsl_read_log(kiln_text(&log), request.text, artifact);
    if (!good && !artifact->failed)
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "the compiler failed: %s", log.items);
    if (!artifact->failed)
        kiln_spirv_finish(request.vulkan_minor, request.optimize, artifact);
    free(log.items);
}

bool kiln_glsl_builtin(const kiln_request *asked, const char *name, uint32_t *value) {
    kiln_buffer probe = {0}, result = {0}, log = {0};
    kiln_print(&probe, "%s\nkiln_value %s\n", asked->text, name);
    kiln_request request = with_needed_version(asked);
    request.text = kiln_text(&probe);
    kiln_glslang_preprocess(&request, &result, &log);
    const char *answer = strstr(kiln_text(&result), "kiln_value");
    const char *number = answer ? answer + strlen("kiln_value") : "";
    char *end;
    *value = (uint32_t)strtoul(number, &end, 10);
    const bool defined = end != number;
    free(probe.items);
    free(result.items);
    free(log.items);
    return defined;
}
