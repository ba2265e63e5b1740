#include "backend/gles/functions.h"

#include "core/error.h"
#include "warmup/stored.h"

#include <stdio.h>
#include <string.h>

typedef struct loader {
    kiln_gles_function (*get)(const char *name);
    char missing[64]; /* the last name that was not found */
} loader;

static kiln_gles_function find(loader *from, const char *name, const char *suffix) {
    char whole[sizeof from->missing];
    snprintf(whole, sizeof whole, "gl%s%s", name, suffix);
    const kiln_gles_function function = from->get(whole);
    if (!function)
        memcpy(from->missing, whole, sizeof whole);
    return function;
}

#define LOAD(name, NAME) gl->name = (PFNGL##NAME##PROC)find(from, #name, "");

static void load_uniforms(kiln_gles_calls *gl, loader *from) {
    static const char *const vectors[] = {"Uniform1", "Uniform2", "Uniform3", "Uniform4"};
    static const char *const matrices[3][3] = {
        {"2fv", "2x3fv", "2x4fv"}, {"3x2fv", "3fv", "3x4fv"}, {"4x2fv", "4x3fv", "4fv"}};
    for (int i = 0; i < 4; i++) {
        gl->UniformFloats[i] = (PFNGLUNIFORM1FVPROC)find(from, vectors[i], "fv");
        gl->UniformInts[i] = (PFNGLUNIFORM1IVPROC)find(from, vectors[i], "iv");
        gl->UniformUints[i] = (PFNGLUNIFORM1UIVPROC)find(from, vectors[i], "uiv");
    }
    for (int i = 0; i < 9; i++)
        gl->UniformMatrix[i / 3][i % 3] =
            (PFNGLUNIFORMMATRIX2FVPROC)find(from, "UniformMatrix", matrices[i / 3][i % 3]);
}

static bool has_extension(const kiln_gles_calls *gl, const char *name) {
    for (GLint i = kiln_gles_get(gl, GL_NUM_EXTENSIONS); i-- > 0;) {
        const char *offered = (const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i);
        if (offered && strcmp(offered, name) == 0)
            return true;
    }
    return false;
}

/* A function of ES 3.2 that came before it as GL_<suffix>_<extension>. A loader may hand out any
 * name, so it is asked only for what the context says it has. */
static kiln_gles_function find_promoted(const kiln_gles_calls *gl, loader *from, const char *name,
                                        const char *extension) {
    static const char *const suffixes[] = {"KHR", "OES", "EXT"};
    if (gl->version >= 32)
        return find(from, name, "");
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char whole[64];
        snprintf(whole, sizeof whole, "GL_%s_%s", suffixes[i], extension);
        if (has_extension(gl, whole))
            return find(from, name, suffixes[i]);
    }
    return NULL;
}

/* Takes up a feature if its functions were all found. */
static void offer(kiln_gles_calls *gl, loader *from, kiln_gles_feature feature, uint32_t without) {
    if (!from->missing[0])
        gl->features |= feature & ~without;
    from->missing[0] = 0;
}

/* NVIDIA's driver links on the calling thread until the limit has been set, to whatever value. */
static void wake_compiler_threads(const kiln_gles_calls *gl, const loader *from) {
    const PFNGLMAXSHADERCOMPILERTHREADSKHRPROC limit =
        (PFNGLMAXSHADERCOMPILERTHREADSKHRPROC)from->get("glMaxShaderCompilerThreadsKHR");
    if (limit)
        limit((GLuint)kiln_gles_get(gl, GL_MAX_SHADER_COMPILER_THREADS_KHR));
}

static void load_features(kiln_gles_calls *gl, loader *from, const kiln_gles_desc *desc) {
    gl->GetGraphicsResetStatus = (PFNGLGETGRAPHICSRESETSTATUSPROC)find_promoted(
        gl, from, "GetGraphicsResetStatus", "robustness");
    gl->DrawElementsInstancedBaseVertex = (PFNGLDRAWELEMENTSINSTANCEDBASEVERTEXPROC)find_promoted(
        gl, from, "DrawElementsInstancedBaseVertex", "draw_elements_base_vertex");
    from->missing[0] = 0;
    if (gl->DrawElementsInstancedBaseVertex)
        offer(gl, from, KILN_GLES_BASE_VERTEX, desc->without);
    if (has_extension(gl, "GL_KHR_parallel_shader_compile"))
        offer(gl, from, KILN_GLES_PARALLEL_COMPILE, desc->without);
    if (gl->features & KILN_GLES_PARALLEL_COMPILE && !gl->webgl)
        wake_compiler_threads(gl, from);
    if (!gl->webgl && kiln_storage_present(&desc->storage) &&
        kiln_gles_get(gl, GL_NUM_PROGRAM_BINARY_FORMATS) > 0) {
        KILN_GLES_BINARY_FUNCTIONS(LOAD)
        offer(gl, from, KILN_GLES_BINARIES, desc->without);
    }
    if (gl->features & KILN_GLES_BASE_VERTEX && has_extension(gl, "GL_EXT_base_instance")) {
        KILN_GLES_BASE_INSTANCE_FUNCTIONS(LOAD)
        offer(gl, from, KILN_GLES_BASE_INSTANCE, desc->without);
    }
    if (gl->features & KILN_GLES_BASE_INSTANCE && gl->version >= 31 &&
        has_extension(gl, "GL_EXT_multi_draw_indirect")) {
        KILN_GLES_MULTI_DRAW_FUNCTIONS(LOAD)
        offer(gl, from, KILN_GLES_MULTI_DRAW, desc->without);
    }
}

static bool read_version(kiln_gles_calls *gl, kiln_error *error) {
    static const char prefix[] = "OpenGL ES 3.";
    const char *text = gl->GetString ? (const char *)gl->GetString(GL_VERSION) : NULL;
    if (!text)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "no OpenGL ES context is current, or the loader has no glGetString");
    if (strncmp(text, prefix, sizeof prefix - 1) != 0)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                         "the context is '%s'; shaderkiln needs OpenGL ES 3 or WebGL2", text);
    gl->webgl = strstr(text, "WebGL") != NULL;
    gl->version = 30 + text[sizeof prefix - 1] - '0';
    return true;
}

bool kiln_gles_load(kiln_gles_calls *gl, const kiln_gles_desc *desc, kiln_error *error) {
    loader *from = &(loader){.get = desc->get_proc_address};
    KILN_GLES_30_FUNCTIONS(LOAD)
    load_uniforms(gl, from);
    if (!read_version(gl, error))
        return false;
    if (gl->version >= 31) {
        KILN_GLES_31_FUNCTIONS(LOAD)
    }
    if (gl->version >= 32) {
        KILN_GLES_32_FUNCTIONS(LOAD)
    }
    if (from->missing[0])
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "the loader has no %s", from->missing);
    load_features(gl, from, desc);
    return true;
}
