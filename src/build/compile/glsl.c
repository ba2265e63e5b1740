#include "build/compile/glsl.h"

#include "build/compile/khronos.h"

#define MAX_OPERATORS 4096
#define ES_300 "#version 300 es"

/* Some stages and extensions exist only in later versions of Vulkan or ES, and glslang makes SPIR-V
 * only from ES 3.10, of which 3.00 is a part. A changed text is put in `copy`. */
static kiln_task with_needed_version(const kiln_task *task, kiln_buffer *copy) {
    kiln_task raised = *task;
    if (!strncmp(task->text, ES_300, strlen(ES_300))) {
        kiln_print(copy, "#version 310 es%s", task->text + strlen(ES_300));
        raised.text = kiln_text(copy);
    }
    if (task->stage == KILN_STAGE_COMPUTE && !task->gles_minor)
        raised.gles_minor = 1;
    uint32_t needed = task->vulkan_minor;
    for (const char *at = task->text; !needed && (at = strchr(at, '#')); at++)
        needed = !strncmp(at, "#extension GL_KHR_shader_subgroup", 33);
    raised.vulkan_minor = needed;
    return raised;
}

/* glslang recurses once for each operator of an expression, and has no limit of its own. */
static bool check_expressions(const char *text, kiln_artifact *artifact) {
    uint32_t line = 1, operators = 0;
    for (const char *at = text; (at = strpbrk(at, "\n;,+-*/%&|^<>?")); at++) {
        line += *at == '\n';
        operators = *at == ';' || *at == ',' ? 0 : operators + (*at != '\n');
        if (operators > MAX_OPERATORS) {
            kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, line,
                              "an expression may have at most %d operators", MAX_OPERATORS);
            return false;
        }
    }
    return true;
}

void kiln_glsl_compile(const kiln_task *asked, kiln_artifact *artifact) {
    if (!check_expressions(asked->text, artifact))
        return;
    kiln_buffer log = {0}, copy = {0};
    const kiln_task task = with_needed_version(asked, &copy);
    const bool gles = task.target == KILN_TARGET_GLES;
    artifact->entry = *task.entry ? task.entry : "main";
    bool good = kiln_glslang_compile(&task, &artifact->code, &log);
    if (good) {
        kiln_spirv_reflect(task.stage, artifact);
        if (task.auto_bind) {
            kiln_glsl_read_declarations(task.text, artifact);
            kiln_spirv_add_locations(artifact);
        }
        good = !task.optimize || kiln_spirv_optimize(&task, &artifact->code, &log);
    }
    kiln_glsl_read_log(kiln_text(&log), task.text, artifact);
    if (!good && !artifact->failed)
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "the compiler failed: %s", log.items);
    if (!artifact->failed)
        kiln_spirv_finish(&task, task.optimize && !gles, artifact);
    if (!artifact->failed && gles)
        kiln_gles_translate(&task, artifact);
    free(log.items);
    free(copy.items);
}

bool kiln_glsl_builtin(const kiln_task *asked, const char *name, uint32_t *value) {
    if (!strcmp(name, "VULKAN") && asked->target == KILN_TARGET_GLES)
        return false;
    if (!strcmp(name, "__VERSION__") && !strcmp(asked->text, ES_300)) {
        *value = 300;
        return true;
    }
    kiln_buffer probe = {0}, copy = {0}, result = {0}, log = {0};
    kiln_print(&probe, "%s\nkiln_value %s\n", asked->text, name);
    kiln_task task = *asked;
    task.text = kiln_text(&probe);
    task = with_needed_version(&task, &copy);
    kiln_glslang_preprocess(&task, &result, &log);
    const char *answer = strstr(kiln_text(&result), "kiln_value");
    const char *number = answer ? answer + strlen("kiln_value") : "";
    char *end;
    *value = (uint32_t)strtoul(number, &end, 10);
    const bool defined = end != number;
    free(probe.items);
    free(copy.items);
    free(result.items);
    free(log.items);
    return defined;
}
