#include "screen.wgsl"

@group(0) @binding(3) var depth: texture_2d<f32>;

fn wisps(at: vec3f) -> f32 {
#ifdef WISPS
    let drift = view.eye.w * 0.15;
    return 1.0 + 0.85 * sin(at.x * 0.07 + drift + 2.0 * sin(at.z * 0.05 + at.y * 0.45));
#else
    return 1.0;
#endif
}

// Mist that lies on the water beyond the foreground, summed along the line of sight.
@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let near = view.extent.z;
    let far = view.extent.w;
    let z = textureLoad(depth, vec2i(in.at.xy), 0).r;
    let range = length(in.sight) * near * far / (far - z * (far - near));
    let ray = normalize(in.sight);
    let stride = clamp(range - 26.0, 0.0, 260.0) / f32(STEPS);
    var amount = 0.0;
    for (var i = 0; i < STEPS; i++) {
        let at = view.eye.xyz + ray * (26.0 + stride * (f32(i) + 0.5));
        amount += exp2(-0.24 * max(at.y, 0.0)) * wisps(at) * stride;
    }
    let lit = haze(ray) * 1.1 + vec3f(0.11, 0.09, 0.14);
    return vec4f(develop(lit).rgb, 1.0 - exp2(-0.016 * amount));
}
