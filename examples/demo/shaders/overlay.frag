#version 450
layout(binding = 2) uniform sampler2D atlas;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 color;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(color.rgb, color.a * textureLod(atlas, uv, 0.0).a);
}
