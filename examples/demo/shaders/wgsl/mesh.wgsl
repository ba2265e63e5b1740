// The vertex stage of meshes, which is skinned if SKINNED is defined.
#include "common.wgsl"

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) surface: vec4f, // u, v, bone (its fraction blends in the next), part
    @location(3) row_x: vec4f,
    @location(4) row_y: vec4f,
    @location(5) row_z: vec4f,
    @location(6) color: vec4f, // w: first bone
    @location(7) accent: vec4f,
}

struct Surface {
    @builtin(position) at: vec4f,
    @location(0) world: vec3f,
    @location(1) facing: vec3f,
    @location(2) detail: vec3f, // u, v, part: 0 plain, 1 accent, 2 alight
    @location(3) @interpolate(flat) color: vec3f,
    @location(4) @interpolate(flat) accent: vec3f,
}

@group(0) @binding(1) var<uniform> bones: array<mat4x4f, 160>;

@vertex
fn place(in: Vertex) -> Surface {
    var local = vec4f(in.position, 1.0);
    var normal = vec4f(in.normal, 0.0);
#ifdef SKINNED
    let bone = i32(in.color.w + in.surface.z);
    let blend = fract(in.surface.z);
    let skin = bones[bone] * (1.0 - blend) + bones[bone + 1] * blend;
    local = skin * local;
    normal = skin * normal;
#endif
    let rows = mat3x4f(in.row_x, in.row_y, in.row_z);
    let world = local * rows;
    let clip = view.clip_from_world * vec4f(world, 1.0) + vec4f(RUN * 1e-7, 0.0, 0.0, 0.0);
    return Surface(upright(clip), world, normal * rows, in.surface.xyw, in.color.rgb, in.accent.rgb);
}

// Meshes are two-sided.
fn front_normal(in: Surface, ray: vec3f) -> vec3f {
    let normal = normalize(in.facing);
    return faceForward(normal, ray, normal);
}
