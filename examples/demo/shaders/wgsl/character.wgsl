#define SKINNED
#include "mesh.wgsl"

// How much of the accent colour shows.
fn pattern(uv: vec2f) -> f32 {
#if PATTERN == SCALES
    let cell = fract(vec2f(uv.x + 0.5 * floor(uv.y), uv.y)) - vec2f(0.5, 0.0);
    return 0.3 * smoothstep(0.6, 1.0, length(cell * vec2f(1.5, 0.9)));
#elif PATTERN == STRIPES
    return smoothstep(0.27, 0.33, abs(fract(uv.x + uv.y) - 0.5));
#elif PATTERN == DOTS
    return 1.0 - smoothstep(0.24, 0.32, length(fract(uv * 1.5) - 0.5));
#elif PATTERN == WAVES
    return smoothstep(0.25, 0.35, abs(fract(uv.y * 1.3 + abs(fract(uv.x) - 0.5)) - 0.5));
#elif PATTERN == CHECKS
    let side = abs(fract(uv * 0.7) - 0.5) - 0.25;
    return smoothstep(-0.004, 0.004, side.x * side.y);
#elif PATTERN == RAYS
    return smoothstep(0.25, 0.35, abs(fract(3.0 * uv.y / (0.6 + abs(uv.x))) - 0.5));
#else
    return smoothstep(1.0, 2.2, length(uv));
#endif
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let range = distance(in.world, view.eye.xyz);
    let ray = (in.world - view.eye.xyz) / range;
    let normal = front_normal(in, ray);
    let marked = max(pattern(in.detail.xy), min(in.detail.z, 1.0));
    let albedo = mix(in.color, in.accent, marked);
    let lit = dot(normal, SUN);
    let edge = 1.0 + dot(normal, ray);
    var light = albedo * (2.0 * skylight(normal) + SUNLIGHT * max(0.45 * lit + 0.1, 0.0));

    let mirrored = reflect(ray, normal);
    let glint = max(dot(mirrored, SUN), 0.0);
#if FINISH == LACQUER
    let sheen = max(dot(mirrored, vec3f(-0.3, 0.85, 0.43)), 0.0);
    light += SUNLIGHT * pow(glint, 40.0) + vec3f(0.3, 0.35, 0.45) * pow(sheen, 24.0);
#elif FINISH == SILK
    light += albedo.gbr * (0.5 * edge * edge) + 0.2 * SUNLIGHT * glint * glint;
#elif FINISH == FOIL
    light = 0.6 * light + albedo * (haze(mirrored) + SUNLIGHT * pow(glint, 8.0));
#endif
#ifdef RIM
    light += SUNLIGHT * (0.3 * edge * edge * edge * edge) * max(lit + 0.6, 0.0);
#endif
#ifdef TRANSLUCENT
    light += albedo * albedo * SUNLIGHT * (0.5 * max(-lit, 0.0));
#endif
#ifdef GLOW
    light += in.accent * (0.45 * marked);
#endif
    light += vec3f(9.0, 7.0, 3.0) * max(in.detail.z - 1.0, 0.0);
    return develop(through_air(light, ray, range));
}
