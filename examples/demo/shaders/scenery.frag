#version 450
#include "common.glsl"
#include "surface.glsl"

void main() {
    float range = distance(world, view.eye.xyz);
    vec3 ray = (world - view.eye.xyz) / range, normal = front_normal(ray);
    vec3 albedo = mix(color, accent, min(detail.z, 1.0));
    vec3 light = albedo * (skylight(normal) + SUNLIGHT * max(dot(normal, SUN) + 0.15, 0.0));
    light += vec3(4.5, 1.5, 0.3) * max(detail.z - 1.0, 0.0) * (1.0 - 0.7 * detail.y);
    pixel = develop(through_air(light, ray, range));
}
