#version 450

layout(location = 0) flat in float shade;
layout(location = 0) out vec4 color;

#ifdef FALLBACK
void main() {
    color = vec4(vec3(0.5 * shade), 1.0);
}
#else
layout(constant_id = 0) const int PIPELINE = 0;

layout(set = 1, binding = 0) uniform Material {
    vec4 base;
};

layout(push_constant) uniform Push {
    float glow;
};

void main() {
    vec3 tint = 0.75 + 0.25 * cos(float(PIPELINE) + vec3(0.0, 2.1, 4.2));
    color = vec4(base.rgb * tint * shade + glow, base.a);
}
#endif
