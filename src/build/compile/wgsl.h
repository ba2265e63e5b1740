/* WGSL: validated by wgpu-native, which is loaded when it is first needed, and reflected. */
#ifndef KILN_BUILD_WGSL_H
#define KILN_BUILD_WGSL_H

#include "build/compile/artifact.h"

/* ---- wgpu.c, or wgpu_absent.c where shaderkiln is built without its headers ---- */

/* Safe from several threads. */
typedef struct kiln_wgpu kiln_wgpu;

/* Where the library should be: $SHADERKILN_WGPU, else where it was when shaderkiln was built. "" if
 * it cannot be used at all. */
const char *kiln_wgpu_path(void);

kiln_wgpu *kiln_wgpu_create(void);
void kiln_wgpu_destroy(kiln_wgpu *wgpu);

/* Appends to `log` what is wrong with the text, if anything. False if it could not be checked. */
bool kiln_wgpu_validate(kiln_wgpu *wgpu, const kiln_task *task, kiln_buffer *log,
                        kiln_error *error);

/* ---- wgsl.c ---- */

/* Sets the error for a library that is not to be had, which says where to get it. */
void kiln_wgpu_missing(const char *why, kiln_error *error);

bool kiln_wgsl_compile(kiln_wgpu *wgpu, const kiln_task *task, kiln_artifact *artifact,
                       kiln_error *error);

/* ---- wgsl_reflect.c ---- */

/* Finds the entry point in valid WGSL, and lists what it can reach. */
void kiln_wgsl_reflect(const kiln_task *task, kiln_artifact *artifact);

#endif
