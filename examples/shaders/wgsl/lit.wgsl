#include "scene.wgsl"

struct Material {
    base_color: vec4f,
    emission: vec3f,
    alpha_cutoff: f32,
}
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var normal_map: texture_2d<f32>;
@group(1) @binding(3) var map_sampler: sampler;
@group(2) @binding(0) var<uniform> model: mat4x4f;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
#ifdef USE_UV
    @location(2) uv: vec2f,
#endif
#ifdef USE_VCOLOR
    @location(3) color: vec4f,
#endif
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
#ifdef USE_UV
    @location(1) uv: vec2f,
#endif
#ifdef USE_VCOLOR
    @location(2) color: vec4f,
#endif
#ifdef SHADOW_RECEIVE
    @location(3) light_position: vec4f,
#endif
}

@vertex
fn place(in: Vertex) -> Surface {
    let world = model * vec4f(in.position, 1.0);
    var out: Surface;
    out.position = scene.view_projection * world;
    out.normal = (model * vec4f(in.normal, 0.0)).xyz;
#ifdef USE_UV
    out.uv = in.uv;
#endif
#ifdef USE_VCOLOR
    out.color = in.color;
#endif
#ifdef SHADOW_RECEIVE
    out.light_position = scene.light_projection * world;
#endif
    return out;
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    var color = material.base_color;
    var facing = normalize(in.normal);
#ifdef USE_UV
    color *= textureSample(color_map, map_sampler, in.uv);
#endif
#ifdef USE_VCOLOR
    color *= in.color;
#endif
#ifdef NORMAL_MAP
    facing = normalize(facing + textureSample(normal_map, map_sampler, in.uv).xyz * 2.0 - 1.0);
#endif
    var light = max(dot(facing, -scene.light_direction), 0.0);
#ifdef SHADOW_RECEIVE
    let seen = in.light_position.xyz / in.light_position.w;
    light *= textureSampleCompare(shadow_map, shadow_sampler, seen.xy, seen.z);
#endif
#ifdef ALPHA_TEST
    if color.a < material.alpha_cutoff {
        discard;
    }
#endif
    var shaded = color.rgb * (0.1 + 0.9 * light);
#ifdef EMISSIVE
    shaded += material.emission;
#endif
    return vec4f(shaded, color.a);
}
