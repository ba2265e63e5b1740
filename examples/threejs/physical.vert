#version 310 es
#include "prelude.glsl"
#define attribute in
#define varying out

uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix;
uniform mat3 normalMatrix;

in vec3 position;
in vec3 normal;
in vec2 uv;
#ifdef USE_TANGENT
in vec4 tangent;
#endif
#ifdef USE_SKINNING
in vec4 skinIndex;
in vec4 skinWeight;
#endif
#ifdef USE_INSTANCING
in mat4 instanceMatrix;
#endif

#include <meshphysical_vert>
