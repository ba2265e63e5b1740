#version 450
#include "common.glsl"
#include "surface.glsl"

// How much of the accent colour shows.
float pattern(vec2 uv) {
#if PATTERN == SCALES
    vec2 cell = fract(vec2(uv.x + 0.5 * floor(uv.y), uv.y)) - vec2(0.5, 0.0);
    return 0.3 * smoothstep(0.6, 1.0, length(cell * vec2(1.5, 0.9)));
#elif PATTERN == STRIPES
    return smoothstep(0.27, 0.33, abs(fract(uv.x + uv.y) - 0.5));
#elif PATTERN == DOTS
    return 1.0 - smoothstep(0.24, 0.32, length(fract(uv * 1.5) - 0.5));
#elif PATTERN == WAVES
    return smoothstep(0.25, 0.35, abs(fract(uv.y * 1.3 + abs(fract(uv.x) - 0.5)) - 0.5));
#elif PATTERN == CHECKS
    vec2 side = abs(fract(uv * 0.7) - 0.5) - 0.25;
    return smoothstep(-0.004, 0.004, side.x * side.y);
#elif PATTERN == RAYS
    return smoothstep(0.25, 0.35, abs(fract(3.0 * uv.y / (0.6 + abs(uv.x))) - 0.5));
#else
    return smoothstep(1.0, 2.2, length(uv));
#endif
}

void main() {
    float range = distance(world, view.eye.xyz);
    vec3 ray = (world - view.eye.xyz) / range, normal = front_normal(ray);
    float marked = max(pattern(detail.xy), min(detail.z, 1.0));
    vec3 albedo = mix(color, accent, marked);
    float lit = dot(normal, SUN), edge = 1.0 + dot(normal, ray);
    vec3 light = albedo * (2.0 * skylight(normal) + SUNLIGHT * max(0.45 * lit + 0.1, 0.0));

    vec3 mirrored = reflect(ray, normal);
    float glint = max(dot(mirrored, SUN), 0.0);
#if FINISH == LACQUER
    float sheen = max(dot(mirrored, vec3(-0.3, 0.85, 0.43)), 0.0);
    light += SUNLIGHT * pow(glint, 40.0) + vec3(0.3, 0.35, 0.45) * pow(sheen, 24.0);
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
    light += accent * (0.45 * marked);
#endif
    light += vec3(9.0, 7.0, 3.0) * max(detail.z - 1.0, 0.0);
    pixel = develop(through_air(light, ray, range));
}
