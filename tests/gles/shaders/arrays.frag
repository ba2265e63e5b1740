#version 450
layout(set = 0, binding = 40) uniform sampler2D paints[2];
layout(set = 5, binding = 40) uniform Level { vec4 value; } levels[2];
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(texelFetch(paints[0], ivec2(0), 0).r, texelFetch(paints[1], ivec2(0), 0).g,
                 (levels[0].value.x - levels[1].value.x) / 255.0, 1.0);
}
