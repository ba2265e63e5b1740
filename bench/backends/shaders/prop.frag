#version 450
layout(constant_id = 0) const float SHADE = 0.0;
layout(set = 1, binding = 0) uniform Material { vec4 tint; };
layout(set = 1, binding = 1) uniform sampler2D paint;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(tint.r, textureLod(paint, vec2(0.5), 0.0).g, SHADE, 1.0);
}
