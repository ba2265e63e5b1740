/* Compiling and linking, without asking for a result before it is there. */
#include "backend/gles/backend.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

static void release_texts(kiln_gles *gles, kiln_gles_program_object *program) {
    for (int i = 0; i < 2; i++) {
        if (program->texts[i])
            kiln_release(&gles->desc.allocator, program->texts[i], strlen(program->texts[i]) + 1,
                         1);
        program->texts[i] = NULL;
    }
    kiln_stored_release(&program->binary);
}

static void delete_shaders(kiln_gles *gles, kiln_gles_program_object *program) {
    for (int i = 0; i < 2 && program->shaders[i] && !gles->lost; i++) {
        gles->gl.DetachShader(program->name, program->shaders[i]);
        gles->gl.DeleteShader(program->shaders[i]);
        program->shaders[i] = 0;
    }
}

void kiln_gles_release_program(kiln_gles *gles, kiln_gles_program_object *program) {
    const kiln_allocator *allocator = &gles->desc.allocator;
    if (!program || --program->references)
        return;
    if (program->name && !program->borrowed) {
        if (program->phase != KILN_PROGRAM_FAILED)
            kiln_map_remove(&gles->programs, &program->node);
        delete_shaders(gles, program);
        if (!gles->lost)
            gles->gl.DeleteProgram(program->name);
        gles->stats.programs--;
    }
    release_texts(gles, program);
    kiln_release(allocator, program->variables, program->variable_capacity,
                 sizeof *program->variables);
    kiln_release(allocator, program->uniforms, program->uniform_capacity,
                 sizeof *program->uniforms);
    kiln_release(allocator, program, 1, sizeof *program);
}

static void link_source(kiln_gles *gles, kiln_gles_program_object *program) {
    const kiln_gles_calls *gl = &gles->gl;
    for (int i = 0; i < 2 && program->texts[i]; i++) {
        const GLchar *text = program->texts[i];
        program->shaders[i] = gl->CreateShader(program->compute ? GL_COMPUTE_SHADER
                                               : i              ? GL_FRAGMENT_SHADER
                                                                : GL_VERTEX_SHADER);
        gl->ShaderSource(program->shaders[i], 1, &text, NULL);
        gl->CompileShader(program->shaders[i]);
        gl->AttachShader(program->name, program->shaders[i]);
    }
    program->unsaved = gl->features & KILN_GLES_BINARIES;
    if (program->unsaved)
        gl->ProgramParameteri(program->name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    gl->LinkProgram(program->name);
    gles->stats.compiles++;
}

bool kiln_gles_start_link(kiln_gles *gles, kiln_gles_pipeline *pipeline, kiln_error *error) {
    kiln_gles_program_object *program = pipeline->program;
    kiln_map_node *shared = kiln_map_find(&gles->programs, program->node.key);
    if (shared) {
        kiln_gles_release_program(gles, program);
        pipeline->program = KILN_CONTAINER(shared, kiln_gles_program_object, node);
        pipeline->program->references++;
        return true;
    }
    if (!kiln_map_reserve(&gles->programs, &gles->desc.allocator, 1, error))
        return false;
    program->name = gles->gl.CreateProgram();
    if (!program->name)
        return KILN_FAIL(error, KILN_ERROR_BACKEND,
                         "glCreateProgram gave 0: the context is lost, or not current");
    kiln_map_insert(&gles->programs, &program->node);
    gles->stats.programs++;
    program->phase = KILN_PROGRAM_LINKING;
    if (!kiln_gles_offer_binary(gles, program))
        link_source(gles, program);
    release_texts(gles, program);
    return true;
}

bool kiln_gles_link_is_complete(const kiln_gles *gles, const kiln_gles_program_object *program) {
    GLint complete = GL_TRUE;
    if (program->phase == KILN_PROGRAM_LINKING && gles->gl.features & KILN_GLES_PARALLEL_COMPILE)
        gles->gl.GetProgramiv(program->name, GL_COMPLETION_STATUS_KHR, &complete);
    return complete;
}

/* Blames the first stage that did not compile, or else the link. */
static bool explain(const kiln_gles_calls *gl, const kiln_gles_program_object *program,
                    kiln_error *error) {
    char log[sizeof error->message - 64] = "";
    for (int i = 0; i < 2 && program->shaders[i]; i++) {
        GLint compiled = GL_FALSE;
        gl->GetShaderiv(program->shaders[i], GL_COMPILE_STATUS, &compiled);
        if (compiled)
            continue;
        gl->GetShaderInfoLog(program->shaders[i], sizeof log, NULL, log);
        return KILN_FAIL(error, KILN_ERROR_COMPILE, "the %s stage did not compile: %s",
                         program->compute ? "compute"
                         : i              ? "fragment"
                                          : "vertex",
                         log);
    }
    gl->GetProgramInfoLog(program->name, sizeof log, NULL, log);
    return KILN_FAIL(error, KILN_ERROR_COMPILE, "the program did not link: %s", log);
}

bool kiln_gles_finish_link(kiln_gles *gles, kiln_gles_program_object *program, kiln_error *error) {
    if (program->phase == KILN_PROGRAM_LINKING) {
        GLint linked = GL_FALSE;
        gles->gl.GetProgramiv(program->name, GL_LINK_STATUS, &linked);
        if (linked)
            gles->gl.UseProgram(program->name);
        const bool usable = linked ? kiln_gles_apply_bindings(gles, program, &program->failure)
                                   : explain(&gles->gl, program, &program->failure);
        delete_shaders(gles, program);
        program->phase = usable ? KILN_PROGRAM_LINKED : KILN_PROGRAM_FAILED;
        if (!usable) /* so that a retry starts afresh */
            kiln_map_remove(&gles->programs, &program->node);
    }
    if (program->phase == KILN_PROGRAM_FAILED)
        *error = program->failure;
    return program->phase == KILN_PROGRAM_LINKED;
}
