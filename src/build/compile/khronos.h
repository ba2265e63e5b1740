/* A C face for the parts of glslang and SPIRV-Tools that have none, or a slower one. */
#ifndef KILN_BUILD_KHRONOS_H
#define KILN_BUILD_KHRONOS_H

#include "build/compile/artifact.h"

const char *kiln_khronos_versions(void);

/* An spv_target_env. Its header defines a variable, so only one C file can include that. */
int kiln_spirv_environment(const kiln_task *task);

/* These replace `out` with their result, and append what the tool said to `log`. */
bool kiln_glslang_preprocess(const kiln_task *task, kiln_buffer *out, kiln_buffer *log);
bool kiln_glslang_compile(const kiln_task *task, kiln_buffer *out, kiln_buffer *log);
bool kiln_glslang_check_es(kiln_stage stage, const char *text, kiln_buffer *log);
/* Keeps the ids of what it does not remove, and for GLSL ES its names. */
bool kiln_spirv_optimize(const kiln_task *task, kiln_buffer *module, kiln_buffer *log);

#endif
