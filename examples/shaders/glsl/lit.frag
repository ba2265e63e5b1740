#version 450
#include "scene.glsl"

layout(set = 1, binding = 0) uniform Material {
    vec4 base_color;
    vec3 emission;
    float alpha_cutoff;
} material;
layout(set = 1, binding = 1) uniform sampler2D color_map;
layout(set = 1, binding = 2) uniform sampler2D normal_map;
layout(set = 0, binding = 1) uniform sampler2DShadow shadow_map;

layout(location = 0) in vec3 normal;
#ifdef USE_UV
layout(location = 1) in vec2 uv;
#endif
#ifdef USE_VCOLOR
layout(location = 2) in vec4 vertex_color;
#endif
#ifdef SHADOW_RECEIVE
layout(location = 3) in vec4 light_position;
#endif
layout(location = 0) out vec4 out_color;

void main() {
    vec4 color = material.base_color;
    vec3 facing = normalize(normal);
#ifdef USE_UV
    color *= texture(color_map, uv);
#endif
#ifdef USE_VCOLOR
    color *= vertex_color;
#endif
#ifdef NORMAL_MAP
    facing = normalize(facing + texture(normal_map, uv).xyz * 2.0 - 1.0);
#endif
    float light = max(dot(facing, -scene.light_direction), 0.0);
#ifdef SHADOW_RECEIVE
    light *= textureProj(shadow_map, light_position);
#endif
#ifdef ALPHA_TEST
    if (color.a < material.alpha_cutoff)
        discard;
#endif
    color.rgb *= 0.1 + 0.9 * light;
#ifdef EMISSIVE
    color.rgb += material.emission;
#endif
    out_color = color;
}
