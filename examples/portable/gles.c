/* A picture's first row lies at y = -1, as in Vulkan. GL calls that the bottom, so its windings are
 * the reverse of everyone else's. */
#include "portable/gles.h"

#include <EGL/eglext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The context ---- */

/* A real GPU if there is one, and never a window system. */
static EGLDisplay find_display(void) {
    const PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    const PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (list && describe)
        list(HOST_COUNT(devices), devices, &count);
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = describe(devices[i], EGL_EXTENSIONS);
        if (extensions && strstr(extensions, "EGL_MESA_device_software"))
            continue;
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (eglInitialize(display, NULL, NULL))
            return display;
    }
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL))
        host_fail("no EGL driver, error 0x%x (Debian: libegl-mesa0 and libgl1-mesa-dri)",
                  (unsigned)eglGetError());
    return display;
}

static void GL_APIENTRY count_error(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *user) {
    (void)id, (void)severity, (void)length;
    if (source != GL_DEBUG_SOURCE_API || type != GL_DEBUG_TYPE_ERROR)
        return;
    ((gpu_gles *)user)->errors++;
    fprintf(stderr, "validation: %s\n", message);
}

static GLuint create_sampler(GLint filter) {
    GLuint sampler;
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, filter);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filter);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return sampler;
}

static gpu_device *open_device(const gpu_desc *desc) {
    gpu_gles *self = gpu_create(&gpu_gles_api, desc, sizeof *self);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG,
                                 desc->host.validation, EGL_NONE};
    self->display = find_display();
    self->context = eglCreateContext(self->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!self->context ||
        !eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context))
        host_fail("no OpenGL ES 3 context, error 0x%x", (unsigned)eglGetError());
    if (desc->host.validation) {
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        glDebugMessageCallback(count_error, self);
    }
    snprintf(self->base.device, sizeof self->base.device, "%s", glGetString(GL_RENDERER));
    glDisable(GL_DITHER);
    self->linear = create_sampler(GL_LINEAR);
    self->nearest = create_sampler(GL_NEAREST);
    self->desc.get_proc_address = eglGetProcAddress;
    return &self->base;
}

/* Every GL object goes with the context. The display is shared by the process, so it stays. */
static unsigned close_device(gpu_device *g) {
    gpu_gles *self = (gpu_gles *)g;
    const GLenum last = glGetError();
    if (last)
        fprintf(stderr, "validation: glGetError gave 0x%04x\n", last);
    eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(self->display, self->context);
    free(self->pixels);
    return self->errors + (last != GL_NO_ERROR);
}

/* ---- shaderkiln ---- */

static void stop(gpu_device *g) {
    gpu_gles *self = (gpu_gles *)g;
    kiln_gles_encoder_destroy(self->encoder);
    kiln_gles_destroy(self->backend);
    self->encoder = NULL;
    self->backend = NULL;
}

static const kiln_backend *start(gpu_device *g, const gpu_warming *warming, kiln_error *error) {
    gpu_gles *self = (gpu_gles *)g;
    self->desc.storage = warming->storage;
    self->desc.allocator = warming->allocator;
    self->backend = kiln_gles_create(&self->desc, error);
    self->encoder = self->backend ? kiln_gles_encoder_create(self->backend, error) : NULL;
    return self->encoder ? kiln_gles_backend(self->backend) : NULL;
}

static bool add_state(gpu_device *g, const gpu_state *from, uint32_t *state, kiln_error *error) {
    const kiln_gles_vertex_buffer buffers[] = {{from->strides[0], false}, {from->strides[1], true}};
    const kiln_gles_blend blend = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO,
                                   .destination_alpha = GL_ONE};
    kiln_gles_attribute attributes[KILN_GLES_MAX_ATTRIBUTES];
    kiln_group groups[GPU_GROUPS];
    char constant[32];
    for (uint32_t i = 0; i < from->attribute_count; i++) {
        const gpu_attribute *a = &from->attributes[i];
        attributes[i] = (kiln_gles_attribute){a->location,
                                              a->slot,
                                              a->offset,
                                              a->floats ? a->floats : 1,
                                              a->floats ? GL_FLOAT : GL_UNSIGNED_INT,
                                              .integer = !a->floats};
    }
    snprintf(constant, sizeof constant, "%.8e", from->constant);
    const kiln_gles_state_desc desc = {
        .name = from->name,
        .constants = &(kiln_gles_constant){0, constant},
        .constant_count = 1,
        .color_formats = {GL_RGBA8},
        .depth_stencil_format = from->depth ? GL_DEPTH_COMPONENT32F : 0,
        .vertex_buffers = buffers,
        .vertex_buffer_count = 2,
        .attributes = attributes,
        .attribute_count = from->attribute_count,
        .cull_mode = from->cull ? GL_BACK : 0,
        .clockwise = !from->clockwise,
        .depth_compare = from->depth == GPU_NOT_BEHIND ? GL_LEQUAL : GL_LESS,
        .no_depth_write = from->depth == GPU_NOT_BEHIND,
        .blend = from->blend ? &blend : NULL,
        .skip_priming = from->skip_priming,
        .prime_groups = groups,
        .prime_group_count = gpu_prime_groups(from, groups)};
    return kiln_gles_add_state(((gpu_gles *)g)->backend, &desc, state, error);
}

/* ---- Resources ---- */

/* WebGL lets no buffer that has held indices hold anything else, nor the reverse. */
static GLenum target_for(gpu_use use) {
    return use == GPU_FOR_INDICES ? GL_ELEMENT_ARRAY_BUFFER : GL_COPY_WRITE_BUFFER;
}

static gpu_buffer create_buffer(gpu_device *g, gpu_use use, size_t size, const void *data) {
    uint8_t *memory = data ? NULL : gpu_keep_bytes(g, size);
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(target_for(use), name);
    glBufferData(target_for(use), (GLsizeiptr)size, data ? data : memory,
                 data ? GL_STATIC_DRAW : GL_DYNAMIC_DRAW);
    return (gpu_buffer){name, memory, size, use};
}

static void upload(gpu_device *g, const gpu_buffer *buffer, size_t offset, size_t size) {
    (void)g;
    glBindBuffer(target_for(buffer->use), (GLuint)buffer->handle);
    glBufferSubData(target_for(buffer->use), (GLintptr)offset, (GLsizeiptr)size,
                    buffer->memory + offset);
}

static GLuint create_storage(GLenum format, uint32_t width, uint32_t height) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, (GLsizei)width, (GLsizei)height);
    return texture;
}

static kiln_handle create_texture(gpu_device *g, const uint8_t *rgba, uint32_t width,
                                  uint32_t height) {
    (void)g;
    const GLuint texture = create_storage(GL_RGBA8, width, height);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)width, (GLsizei)height, GL_RGBA,
                    GL_UNSIGNED_BYTE, rgba);
    return texture;
}

typedef struct framebuffers {
    gpu_target shown;
    GLuint names[2]; /* without depth, and with */
} framebuffers;

static const gpu_target *create_target(gpu_device *g, uint32_t width, uint32_t height) {
    framebuffers *made = gpu_keep_bytes(g, sizeof *made);
    const GLuint color = create_storage(GL_RGBA8, width, height);
    const GLuint depth = create_storage(GL_DEPTH_COMPONENT32F, width, height);
    glGenFramebuffers(2, made->names);
    for (int i = 0; i < 2; i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, made->names[i]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
    }
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
    made->shown = (gpu_target){width, height, color, depth};
    return &made->shown;
}

static kiln_handle create_group(gpu_device *g, uint32_t slot,
                                const gpu_binding bindings[GPU_BINDINGS]) {
    const gpu_gles *self = (gpu_gles *)g;
    kiln_gles_group *group =
        gpu_keep_bytes(g, sizeof *group + sizeof(kiln_gles_binding[GPU_BINDINGS]));
    kiln_gles_binding *own = (kiln_gles_binding *)(group + 1);
    group->bindings = own;
    for (uint32_t i = 0; i < GPU_BINDINGS; i++) {
        const gpu_kind kind = g->desc.layout[slot][i];
        if (kind)
            own[group->count++] = (kiln_gles_binding){
                .binding = i,
                .target = kind >= GPU_PICTURE ? GL_TEXTURE_2D : GL_UNIFORM_BUFFER,
                .object = (GLuint)bindings[i].handle,
                .sampler = kind == GPU_PICTURE ? self->linear : self->nearest,
                .size = bindings[i].size,
                .dynamic = kind == GPU_DYNAMIC_UNIFORMS};
    }
    return KILN_GLES_GROUP(group);
}

/* ---- Frames ---- */

static void begin_pass(gpu_device *g, const gpu_target *target, bool depth) {
    glBindFramebuffer(GL_FRAMEBUFFER, ((const framebuffers *)target)->names[depth]);
    glViewport(0, 0, (GLsizei)target->width, (GLsizei)target->height);
    glClearColor(0, 0, 0, 1);
    if (depth)
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    kiln_gles_encoder_begin(((gpu_gles *)g)->encoder, g->state);
}

static void end_pass(gpu_device *g) {
    MUST(kiln_gles_encoder_submit(((gpu_gles *)g)->encoder, &error));
}

static void submit(gpu_device *g) {
    (void)g;
    glFlush();
}

static void wait_for_device(gpu_device *g) {
    (void)g;
    glFinish();
}

static const uint8_t *read_target(gpu_device *g, const gpu_target *target) {
    gpu_gles *self = (gpu_gles *)g;
    free(self->pixels);
    self->pixels = host_allocate((size_t)target->width * target->height, 4);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, ((const framebuffers *)target)->names[0]);
    glReadPixels(0, 0, (GLsizei)target->width, (GLsizei)target->height, GL_RGBA, GL_UNSIGNED_BYTE,
                 self->pixels);
    return self->pixels;
}

const gpu_api gpu_gles_api = GPU_API("gles", KILN_TARGET_GLES);
