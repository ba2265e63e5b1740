#include "screen.wgsl"

fn clouds(place: vec2f) -> f32 {
    let at = place + vec2f(view.eye.w * 0.01, 0.0);
    let warp = sin(at.x * 1.3 + 1.7 * sin(at.y * 1.9));
    let ripple = sin(at.x * 5.1 + at.y * 9.0 + 2.0 * warp);
    return smoothstep(0.35, 1.5, sin(at.y * 3.1 + 1.1 * warp) + 0.45 * warp + 0.22 * ripple);
}

@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let ray = normalize(in.sight);
    let low = haze(ray);
    let height = max(ray.y, 0.0);
    let off_sun = distance(ray, SUN);
    var light = mix(vec3f(0.008, 0.028, 0.105), low, exp2(-height * (7.0 + 12.0 * height)));
    let cloud = clouds(ray.xz * vec2f(1.0, 1.6) / (height + 0.13)) * smoothstep(0.03, 0.16, height);
    light = mix(light, low * vec3f(0.75, 0.5, 0.6) + vec3f(0.06, 0.02, 0.03), 0.5 * cloud);
    let disc = 1.0 - smoothstep(0.028, 0.036, off_sun);
    light += SUNLIGHT * (2.5 * disc + 1.1 * exp2(-26.0 * off_sun));
    return develop(light);
}
