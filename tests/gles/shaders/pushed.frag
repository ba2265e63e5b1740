#version 450
#include "push.glsl"
layout(location = 0) flat in float red;
layout(location = 0) out vec4 pixel;

void main() {
    float green = push.lights[1].levels.y + float(push.lights[1].steps[1]);
    pixel = vec4(red, green, float(push.bits.y), 255.0) / 255.0;
}
