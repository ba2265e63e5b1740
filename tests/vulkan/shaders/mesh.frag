#version 450
layout(push_constant) uniform Material { vec4 paint; };
#ifdef TEXTURED
layout(set = 2, binding = 0) uniform sampler2D albedo;
#endif
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;

void main() {
    color = shade * paint;
#ifdef TEXTURED
    color *= texture(albedo, vec2(0.5));
#endif
}
