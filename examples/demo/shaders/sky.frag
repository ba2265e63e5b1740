#version 450
#include "common.glsl"

layout(location = 0) in vec3 sight;
layout(location = 0) out vec4 pixel;

float clouds(vec2 at) {
    at.x += view.eye.w * 0.01;
    float warp = sin(at.x * 1.3 + 1.7 * sin(at.y * 1.9));
    float ripple = sin(at.x * 5.1 + at.y * 9.0 + 2.0 * warp);
    return smoothstep(0.35, 1.5, sin(at.y * 3.1 + 1.1 * warp) + 0.45 * warp + 0.22 * ripple);
}

void main() {
    vec3 ray = normalize(sight), low = haze(ray);
    float height = max(ray.y, 0.0), off_sun = distance(ray, SUN);
    vec3 light = mix(vec3(0.008, 0.028, 0.105), low, exp2(-height * (7.0 + 12.0 * height)));
    float cover = clouds(ray.xz * vec2(1.0, 1.6) / (height + 0.13)) * smoothstep(0.03, 0.16, height);
    light = mix(light, low * vec3(0.75, 0.5, 0.6) + vec3(0.06, 0.02, 0.03), 0.5 * cover);
    float disc = 1.0 - smoothstep(0.028, 0.036, off_sun);
    light += SUNLIGHT * (2.5 * disc + 1.1 * exp2(-26.0 * off_sun));
    pixel = develop(light);
}
