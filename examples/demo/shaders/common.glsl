// The camera, the evening's light and the tone curve.
layout(binding = 0) uniform View {
    mat4 clip_from_world;
    vec4 eye;                // w: seconds
    vec4 right, down, ahead; // to the middle and the edges of the picture, one unit away
    vec4 target;             // 1 / size, near, far
} view;

// Differs between the demo's two runs, so that a driver's memory of one cannot speed up the other.
layout(constant_id = 0) const float RUN = 0.0;

const vec3 SUN = vec3(0.3015, 0.0905, -0.9492);
const vec3 SUNLIGHT = vec3(3.0, 1.55, 0.7);

// The air's own colour towards the horizon.
vec3 haze(vec3 ray) {
    float toward = max(dot(ray, SUN), 0.0);
    float t4 = toward * toward * toward * toward, t16 = t4 * t4 * t4 * t4;
    return vec3(0.13, 0.10, 0.26) + vec3(0.6, 0.11, -0.04) * t4 + vec3(0.9, 0.42, 0.04) * t16;
}

vec3 skylight(vec3 normal) {
    return mix(vec3(0.20, 0.10, 0.13), vec3(0.17, 0.22, 0.42), normal.y * 0.5 + 0.5) +
           vec3(0.30, 0.17, 0.17) * max(dot(normal, vec3(-0.45, 0.35, 0.82)), 0.0);
}

vec3 through_air(vec3 color, vec3 ray, float range) {
    return mix(haze(ray), color, exp2(-range * range / (range + 120.0) * 0.0055));
}

vec4 develop(vec3 light) {
    return vec4(sqrt(1.0 - exp2(-1.6 * light)) + RUN * 1e-6, 1.0);
}
