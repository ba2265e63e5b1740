/* An encoder that writes WebGPU's calls down as words, for src/replay.ts to make. That way a frame
 * crosses into WebAssembly once, and nothing that the browser throws unwinds through C. */
#ifndef KILN_WEB_COMMANDS_H
#define KILN_WEB_COMMANDS_H

#include <shaderkiln/encoder.h>

/* Each is followed by the arguments of the call that it stands for. */
typedef enum web_opcode {
    WEB_DRAW_INDEXED,
    WEB_DRAW,
    WEB_PIPELINE,
    WEB_GROUP,              /* slot, handle */
    WEB_GROUP_WITH_OFFSETS, /* slot, handle, count, offsets */
    WEB_VERTEX_BUFFER,      /* slot, handle, offset, size or 0 */
    WEB_INDEX_BUFFER,       /* kiln_index_format, handle, offset, size or 0 */
    WEB_VIEWPORT,           /* floats */
    WEB_SCISSOR,
    WEB_BLEND_CONSTANT, /* floats */
    WEB_STENCIL_REFERENCE
} web_opcode;

typedef struct web_commands {
    uint32_t *words;
    size_t count, capacity;
    bool incomplete; /* memory ran out */
} web_commands;

kiln_encoder web_commands_encoder(web_commands *commands);

#endif
