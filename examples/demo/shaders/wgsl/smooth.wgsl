#include "screen.wgsl"

fn near(in: Screen, offset: vec2f) -> vec3f {
    return textureSampleLevel(picture, filtered, (in.at.xy + offset) * view.extent.xy, 0.0).rgb;
}

// Blurs along edges, darkens the corners, and dithers.
@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let luma = vec3f(0.3, 0.55, 0.15);
    let falling = dot(near(in, vec2f(0.5, 0.5)) - near(in, vec2f(-0.5, -0.5)), luma);
    let rising = dot(near(in, vec2f(0.5, -0.5)) - near(in, vec2f(-0.5, 0.5)), luma);
    let edge = vec2f(rising - falling, rising + falling);
    let along = clamp(edge / (min(abs(edge.x), abs(edge.y)) + 0.02), vec2f(-2.5), vec2f(2.5)) * 0.35;
    let color = 0.5 * (near(in, along) + near(in, -along));
    let dither = fract(dot(in.at.xy, vec2f(0.7549, 0.5698))) - 0.5;
    return vec4f(color * (1.22 - 0.2 * dot(in.sight, in.sight)) + dither / 255.0, 1.0);
}
