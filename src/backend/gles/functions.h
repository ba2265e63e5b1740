/* The GL functions that the back end calls, all from the host's loader. */
#ifndef KILN_GLES_FUNCTIONS_H
#define KILN_GLES_FUNCTIONS_H

#define GL_GLES_PROTOTYPES 0
#include <GLES3/gl32.h>

#include <GLES2/gl2ext.h>
#include <shaderkiln/gles.h>

/* clang-format off */
#define KILN_GLES_30_FUNCTIONS(X) \
    X(ActiveTexture, ACTIVETEXTURE) X(AttachShader, ATTACHSHADER) X(BindBuffer, BINDBUFFER) \
    X(BindBufferBase, BINDBUFFERBASE) X(BindBufferRange, BINDBUFFERRANGE) \
    X(BindFramebuffer, BINDFRAMEBUFFER) X(BindRenderbuffer, BINDRENDERBUFFER) \
    X(BindSampler, BINDSAMPLER) X(BindTexture, BINDTEXTURE) X(BindVertexArray, BINDVERTEXARRAY) \
    X(BlendColor, BLENDCOLOR) X(BlendEquationSeparate, BLENDEQUATIONSEPARATE) \
    X(BlendFuncSeparate, BLENDFUNCSEPARATE) X(BufferData, BUFFERDATA) \
    X(CheckFramebufferStatus, CHECKFRAMEBUFFERSTATUS) X(ClientWaitSync, CLIENTWAITSYNC) \
    X(ColorMask, COLORMASK) X(CompileShader, COMPILESHADER) X(CreateProgram, CREATEPROGRAM) \
    X(CreateShader, CREATESHADER) X(CullFace, CULLFACE) X(DeleteBuffers, DELETEBUFFERS) \
    X(DeleteFramebuffers, DELETEFRAMEBUFFERS) X(DeleteProgram, DELETEPROGRAM) \
    X(DeleteRenderbuffers, DELETERENDERBUFFERS) X(DeleteShader, DELETESHADER) \
    X(DeleteSync, DELETESYNC) X(DeleteVertexArrays, DELETEVERTEXARRAYS) X(DepthFunc, DEPTHFUNC) \
    X(DepthMask, DEPTHMASK) X(DepthRangef, DEPTHRANGEF) X(DetachShader, DETACHSHADER) \
    X(Disable, DISABLE) X(DisableVertexAttribArray, DISABLEVERTEXATTRIBARRAY) \
    X(DrawArraysInstanced, DRAWARRAYSINSTANCED) X(DrawBuffers, DRAWBUFFERS) \
    X(DrawElementsInstanced, DRAWELEMENTSINSTANCED) X(Enable, ENABLE) \
    X(EnableVertexAttribArray, ENABLEVERTEXATTRIBARRAY) X(FenceSync, FENCESYNC) X(Finish, FINISH) \
    X(Flush, FLUSH) X(FramebufferRenderbuffer, FRAMEBUFFERRENDERBUFFER) X(FrontFace, FRONTFACE) \
    X(GenBuffers, GENBUFFERS) X(GenFramebuffers, GENFRAMEBUFFERS) \
    X(GenRenderbuffers, GENRENDERBUFFERS) X(GenVertexArrays, GENVERTEXARRAYS) \
    X(GetActiveUniform, GETACTIVEUNIFORM) X(GetBooleanv, GETBOOLEANV) X(GetError, GETERROR) \
    X(GetFloatv, GETFLOATV) X(GetInteger64i_v, GETINTEGER64I_V) X(GetIntegeri_v, GETINTEGERI_V) \
    X(GetIntegerv, GETINTEGERV) X(GetProgramInfoLog, GETPROGRAMINFOLOG) \
    X(GetProgramiv, GETPROGRAMIV) X(GetShaderInfoLog, GETSHADERINFOLOG) \
    X(GetShaderiv, GETSHADERIV) X(GetString, GETSTRING) X(GetStringi, GETSTRINGI) \
    X(GetSynciv, GETSYNCIV) X(GetUniformBlockIndex, GETUNIFORMBLOCKINDEX) \
    X(GetUniformLocation, GETUNIFORMLOCATION) X(IsEnabled, ISENABLED) X(IsProgram, ISPROGRAM) \
    X(LineWidth, LINEWIDTH) X(LinkProgram, LINKPROGRAM) \
    X(PauseTransformFeedback, PAUSETRANSFORMFEEDBACK) X(PolygonOffset, POLYGONOFFSET) \
    X(RenderbufferStorageMultisample, RENDERBUFFERSTORAGEMULTISAMPLE) \
    X(ResumeTransformFeedback, RESUMETRANSFORMFEEDBACK) X(Scissor, SCISSOR) \
    X(ShaderSource, SHADERSOURCE) X(StencilFuncSeparate, STENCILFUNCSEPARATE) \
    X(StencilMaskSeparate, STENCILMASKSEPARATE) X(StencilOpSeparate, STENCILOPSEPARATE) \
    X(Uniform1i, UNIFORM1I) X(UniformBlockBinding, UNIFORMBLOCKBINDING) X(UseProgram, USEPROGRAM) \
    X(VertexAttribDivisor, VERTEXATTRIBDIVISOR) X(VertexAttribIPointer, VERTEXATTRIBIPOINTER) \
    X(VertexAttribPointer, VERTEXATTRIBPOINTER) X(Viewport, VIEWPORT)

#define KILN_GLES_31_FUNCTIONS(X) \
    X(BindImageTexture, BINDIMAGETEXTURE) X(GetBooleani_v, GETBOOLEANI_V)

#define KILN_GLES_32_FUNCTIONS(X) \
    X(BlendEquationSeparatei, BLENDEQUATIONSEPARATEI) \
    X(BlendFuncSeparatei, BLENDFUNCSEPARATEI) X(ColorMaski, COLORMASKI) X(Disablei, DISABLEI) \
    X(Enablei, ENABLEI) X(IsEnabledi, ISENABLEDI)

#define KILN_GLES_BINARY_FUNCTIONS(X) \
    X(GetProgramBinary, GETPROGRAMBINARY) X(ProgramBinary, PROGRAMBINARY) \
    X(ProgramParameteri, PROGRAMPARAMETERI)

#define KILN_GLES_BASE_INSTANCE_FUNCTIONS(X) \
    X(DrawArraysInstancedBaseInstanceEXT, DRAWARRAYSINSTANCEDBASEINSTANCEEXT) \
    X(DrawElementsInstancedBaseVertexBaseInstanceEXT, \
      DRAWELEMENTSINSTANCEDBASEVERTEXBASEINSTANCEEXT)

#define KILN_GLES_MULTI_DRAW_FUNCTIONS(X) \
    X(MultiDrawArraysIndirectEXT, MULTIDRAWARRAYSINDIRECTEXT) \
    X(MultiDrawElementsIndirectEXT, MULTIDRAWELEMENTSINDIRECTEXT)

/* What the context lacks is NULL. */
typedef struct kiln_gles_calls {
#define KILN_DECLARE(name, NAME) PFNGL##NAME##PROC name;
    KILN_GLES_30_FUNCTIONS(KILN_DECLARE)
    KILN_GLES_31_FUNCTIONS(KILN_DECLARE)
    KILN_GLES_32_FUNCTIONS(KILN_DECLARE)
    KILN_GLES_BINARY_FUNCTIONS(KILN_DECLARE)
    KILN_GLES_BASE_INSTANCE_FUNCTIONS(KILN_DECLARE)
    KILN_GLES_MULTI_DRAW_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
    PFNGLDRAWELEMENTSINSTANCEDBASEVERTEXPROC DrawElementsInstancedBaseVertex;
    PFNGLGETGRAPHICSRESETSTATUSPROC GetGraphicsResetStatus;
    PFNGLUNIFORM1FVPROC UniformFloats[4]; /* by components, less 1 */
    PFNGLUNIFORM1IVPROC UniformInts[4];
    PFNGLUNIFORM1UIVPROC UniformUints[4];
    PFNGLUNIFORMMATRIX2FVPROC UniformMatrix[3][3]; /* by columns and rows, less 2 */

    int version;       /* 30, 31 or 32 */
    bool webgl;
    uint32_t features; /* kiln_gles_feature bits */
} kiln_gles_calls;
/* clang-format on */

/* Needs the context. */
bool kiln_gles_load(kiln_gles_calls *gl, const kiln_gles_desc *desc, kiln_error *error);

static inline GLint kiln_gles_get(const kiln_gles_calls *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

#endif
