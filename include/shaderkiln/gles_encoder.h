/* The encoder for OpenGL ES 3 and WebGL2, in the library shaderkiln_gles.
 *
 * GL draws at once, but instance data is complete only when a pass has been encoded. So the encoder
 * records, as a command buffer does:
 *
 *     kiln_gles_encoder_begin(encoder, state);
 *     kiln_draw_list_encode(list, state, &pass, &error);    instance data goes to plain memory
 *     glBufferData(...);                                    one upload
 *     kiln_gles_encoder_submit(encoder, &error);
 *
 * A buffer's kiln_handle is its GL name, and a group's is KILN_GLES_GROUP. Pipelines come from
 * gles.h. Cull modes (0 for none), topologies and depth comparisons are GL's own values, and
 * viewports and scissors count from the lower left. Push constants become uniforms. A pass needs no
 * kiln_indirect: draws with nothing between them become one multi-draw where the context has it. */
#ifndef SHADERKILN_GLES_ENCODER_H
#define SHADERKILN_GLES_ENCODER_H

#include "gles.h"
#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All calls but kiln_gles_encoder_submit need no context, so each thread may record into its own.
 * It allocates only to grow. */
typedef struct kiln_gles_encoder kiln_gles_encoder;

KILN_API kiln_gles_encoder *kiln_gles_encoder_create(kiln_gles *gles, kiln_error *error);
KILN_API void kiln_gles_encoder_destroy(kiln_gles_encoder *encoder); /* before `gles`; takes NULL */

/* Drops what was recorded, and calls kiln_state_begin so that `state` records here. */
KILN_API void kiln_gles_encoder_begin(kiln_gles_encoder *encoder, kiln_state *state);

/* Makes the recorded calls, into the framebuffer that is bound. It may be repeated while the
 * pipelines, groups and buffers that were named still exist.
 *
 * It relies on nothing that was set before but the viewport, the blend colour and the line width,
 * and on those only until a draw sets them. Afterwards no vertex array and no program is bound,
 * every test is off and every write mask is on; buffers and textures stay as the draws left them.
 *
 * If recording ran out of memory, nothing is drawn. A draw that cannot be made, as when a vertex
 * buffer is missing, is left out: the rest are drawn, and the error tells of the first. */
KILN_API bool kiln_gles_encoder_submit(const kiln_gles_encoder *encoder, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
