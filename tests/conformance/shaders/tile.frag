#version 450
layout(constant_id = 0) const float BLUE = 0.0;
layout(set = 1, binding = 0) uniform Material { vec4 tint; };
layout(set = 1, binding = 1) uniform sampler2D paint;
layout(location = 0) flat in float alpha;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(tint.r / 255.0, textureLod(paint, vec2(0.5), 0.0).g, BLUE / 255.0, alpha);
#ifdef DIM
    pixel.g *= 0.5;
#endif
}
