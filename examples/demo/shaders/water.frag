#version 450
#include "common.glsl"
#include "surface.glsl"

layout(binding = 2) uniform sampler2D reflection;

// Each wave is shorter than the last, turned from it and bent by it, and fades out before it is
// shorter than a pixel.
vec2 slope(vec2 at, float range) {
    vec2 sum = vec2(0.0), heading = vec2(0.28, 0.96);
    float frequency = 0.7, bend = 0.0;
    for (int i = 0; i < WAVES; i++) {
        bend = cos(dot(at, heading) * frequency + view.eye.w * sqrt(frequency) + 1.3 * bend);
        sum += heading * bend * 0.026 / (1.0 + range * range * frequency * 0.00012);
        heading = mat2(-0.74, 0.67, -0.67, -0.74) * heading;
        frequency *= 1.55;
    }
    return sum;
}

void main() {
    float range = distance(world, view.eye.xyz);
    vec3 ray = (world - view.eye.xyz) / range;
    vec2 tilt = slope(world.xz, range);
    vec3 normal = normalize(vec3(tilt.x, 1.0, tilt.y)), mirrored = reflect(ray, normal);
#ifdef REFLECTION
    vec2 at = gl_FragCoord.xy * view.target.xy + tilt * vec2(0.12, 0.3);
    vec3 seen = textureLod(reflection, at, 0.0).rgb;
    vec3 above = -log2(1.0 - 0.98 * seen * seen) / 1.6; // undoes develop
#else
    vec3 above = haze(mirrored) * 0.5;
#endif
    float edge = 1.0 + dot(normal, ray);
    vec3 light = mix(vec3(0.004, 0.022, 0.045), above, 0.1 + 0.9 * edge * edge * edge * edge);
#ifdef GLINTS
    light += 0.8 * SUNLIGHT * pow(max(dot(mirrored, SUN), 0.0), 900.0) * min(above.r, 1.0);
#endif
    pixel = develop(light);
}
