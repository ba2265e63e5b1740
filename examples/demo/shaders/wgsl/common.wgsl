// The camera, the evening's light and the tone curve. Each file here follows its namesake in GLSL.
struct View {
    clip_from_world: mat4x4f,
    eye: vec4f, // w: seconds
    right: vec4f, // to the middle and the edges of the picture, one unit away
    down: vec4f,
    ahead: vec4f,
    extent: vec4f, // 1 / size, near, far
}
@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(6) var filtered: sampler;

@id(0) override RUN: f32 = 0.0;

const SUN = vec3f(0.3015, 0.0905, -0.9492);
const SUNLIGHT = vec3f(3.0, 1.55, 0.7);

// The scene is written for a y that points down.
fn upright(clip: vec4f) -> vec4f {
    return vec4f(clip.x, -clip.y, clip.zw);
}

// The air's own colour towards the horizon.
fn haze(ray: vec3f) -> vec3f {
    let toward = max(dot(ray, SUN), 0.0);
    let t4 = toward * toward * toward * toward;
    let t16 = t4 * t4 * t4 * t4;
    return vec3f(0.13, 0.10, 0.26) + vec3f(0.6, 0.11, -0.04) * t4 + vec3f(0.9, 0.42, 0.04) * t16;
}

fn skylight(normal: vec3f) -> vec3f {
    return mix(vec3f(0.20, 0.10, 0.13), vec3f(0.17, 0.22, 0.42), normal.y * 0.5 + 0.5) +
           vec3f(0.30, 0.17, 0.17) * max(dot(normal, vec3f(-0.45, 0.35, 0.82)), 0.0);
}

fn through_air(color: vec3f, ray: vec3f, range: f32) -> vec3f {
    return mix(haze(ray), color, exp2(-range * range / (range + 120.0) * 0.0055));
}

fn develop(light: vec3f) -> vec4f {
    return vec4f(sqrt(1.0 - exp2(-1.6 * light)) + RUN * 1e-6, 1.0);
}
