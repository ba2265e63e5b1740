/* GLSL to SPIR-V, and on to GLSL ES. Safe from several threads. */
#ifndef KILN_BUILD_GLSL_H
#define KILN_BUILD_GLSL_H

#include "build/compile/artifact.h"

void kiln_glsl_compile(const kiln_task *asked, kiln_artifact *artifact);

/* Whether the compiler defines a macro after the task's text, which is a #version line. */
bool kiln_glsl_builtin(const kiln_task *asked, const char *name, uint32_t *value);

/* ---- glsl_log.c ---- */

/* Adds the messages in a log of glslang's, without those that only follow from another. */
void kiln_glsl_read_log(const char *log, const char *text, kiln_artifact *artifact);

/* ---- declarations.c ---- */

/* Marks the resources that are declared without a binding, and puts the variables in the order of
 * their declarations. SPIR-V tells neither. */
void kiln_glsl_read_declarations(const char *text, kiln_artifact *artifact);

/* Replaces `out` with a text that declares the same but has no function bodies, and so is quick to
 * compile and outlasts most edits. False if the bodies could bear on the declarations. */
bool kiln_glsl_outline(const char *text, kiln_buffer *out);

/* ---- spirv_reflect.c ---- */

/* Lists what the module declares, and takes its entry point. Inputs and outputs without a location
 * are automatic.
 */
void kiln_spirv_reflect(kiln_stage stage, kiln_artifact *artifact);

/* ---- spirv.c ---- */

/* Gives automatic inputs and outputs a location to stand in until the real one is chosen. */
void kiln_spirv_add_locations(kiln_artifact *artifact);

/* Checks the final module, and fills in its roles and what became of each variable. With
 * `renumber`, ids are numbered in order of appearance, so that equal code is equal bytes. */
void kiln_spirv_finish(const kiln_task *task, bool renumber, kiln_artifact *artifact);

/* All of the above for a module from an external compiler, which is checked first. */
void kiln_spirv_adopt(const kiln_task *task, kiln_artifact *artifact);

/* ---- gles.c ---- */

/* Replaces a finished module that still has its names and ids by GLSL ES. */
void kiln_gles_translate(const kiln_task *task, kiln_artifact *artifact);

/* Writes the variables' slots into a copy of such a text, where it waits for automatic ones. */
void kiln_gles_fill_slots(const kiln_artifact *artifact, kiln_buffer *text);

#define KILN_SPIRV_HEADER_WORDS 5

/* The name of the block that holds loose uniforms. Each stage has its own. */
#define KILN_LOOSE_UNIFORMS "gl_DefaultUniformBlock"

#endif
