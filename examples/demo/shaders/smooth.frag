#version 450
#include "common.glsl"

layout(binding = 2) uniform sampler2D picture;
layout(location = 0) in vec3 sight;
layout(location = 0) out vec4 pixel;

vec3 near(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) * view.target.xy, 0.0).rgb;
}

// Blurs along edges, darkens the corners, and dithers.
void main() {
    const vec3 luma = vec3(0.3, 0.55, 0.15);
    float falling = dot(near(vec2(0.5, 0.5)) - near(vec2(-0.5, -0.5)), luma);
    float rising = dot(near(vec2(0.5, -0.5)) - near(vec2(-0.5, 0.5)), luma);
    vec2 along = vec2(rising - falling, rising + falling);
    along = clamp(along / (min(abs(along.x), abs(along.y)) + 0.02), -2.5, 2.5) * 0.35;
    vec3 color = 0.5 * (near(along) + near(-along));
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    pixel = vec4(color * (1.22 - 0.2 * dot(sight, sight)) + dither / 255.0, 1.0);
}
