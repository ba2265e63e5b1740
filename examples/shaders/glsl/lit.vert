#version 450
#include "scene.glsl"

layout(push_constant) uniform Object { mat4 model; } object;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 0) out vec3 normal;
#ifdef USE_UV
layout(location = 2) in vec2 in_uv;
layout(location = 1) out vec2 uv;
#endif
#ifdef USE_VCOLOR
layout(location = 3) in vec4 in_color;
layout(location = 2) out vec4 vertex_color;
#endif
#ifdef SHADOW_RECEIVE
layout(location = 3) out vec4 light_position;
#endif

void main() {
    vec4 world = object.model * vec4(in_position, 1.0);
    gl_Position = scene.view_projection * world;
    normal = mat3(object.model) * in_normal;
#ifdef USE_UV
    uv = in_uv;
#endif
#ifdef USE_VCOLOR
    vertex_color = in_color;
#endif
#ifdef SHADOW_RECEIVE
    light_position = scene.light_projection * world;
#endif
}
