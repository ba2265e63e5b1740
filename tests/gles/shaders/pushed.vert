#version 450
#include "push.glsl"
layout(location = 0) flat out float red;

void main() {
    red = push.turn[2][1] + push.rows[1][2];
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
