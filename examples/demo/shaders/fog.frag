#version 450
#include "common.glsl"

layout(binding = 3) uniform sampler2D depth;
layout(location = 0) in vec3 sight;
layout(location = 0) out vec4 pixel;

float wisps(vec3 at) {
#ifdef WISPS
    float drift = view.eye.w * 0.15;
    return 1.0 + 0.85 * sin(at.x * 0.07 + drift + 2.0 * sin(at.z * 0.05 + at.y * 0.45));
#else
    return 1.0;
#endif
}

// Mist that lies on the water beyond the foreground, summed along the line of sight.
void main() {
    float near = view.target.z, far = view.target.w;
    float z = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r;
    float range = length(sight) * near * far / (far - z * (far - near));
    vec3 ray = normalize(sight);
    float stride = clamp(range - 26.0, 0.0, 260.0) / float(STEPS), amount = 0.0;
    for (int i = 0; i < STEPS; i++) {
        vec3 at = view.eye.xyz + ray * (26.0 + stride * (float(i) + 0.5));
        amount += exp2(-0.24 * max(at.y, 0.0)) * wisps(at) * stride;
    }
    vec3 lit = haze(ray) * 1.1 + vec3(0.11, 0.09, 0.14);
    pixel = vec4(develop(lit).rgb, 1.0 - exp2(-0.016 * amount));
}
