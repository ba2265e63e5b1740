/* Packs, for src/pack.ts. A list is given as its length and then its items. */
#ifndef KILN_WEB_PACK_H
#define KILN_WEB_PACK_H

#include "bridge.h"

#include <shaderkiln/pack.h>

/* Returns a pack that reads `data` until it is closed. */
WEB_EXPORT(packOpen) kiln_pack *web_pack_open(const void *data, size_t size);
WEB_EXPORT(packClose) void web_pack_close(kiln_pack *pack);
WEB_EXPORT(packVerify) bool web_pack_verify(const kiln_pack *pack);

/* Gives the shaders: name, variant count, targets, stages, rules, and features as name and values.
 */
WEB_EXPORT(packShaders) void web_pack_shaders(const kiln_pack *pack);

/* Gives a variant's stages, as web_give_program does. */
WEB_EXPORT(packProgram)
bool web_pack_program(const kiln_pack *pack, const char *shader, const char *features,
                      const char *target);

/* Gives the stages: name, code, entry point, three workgroup sizes, and variables, each with its
 * members, in the order of their structs. After a failure, what was given is of no use. */
bool web_give_program(const kiln_pack *pack, const kiln_program *program, kiln_error *error);

#endif
