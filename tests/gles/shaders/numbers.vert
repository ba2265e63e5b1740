#version 450
layout(location = 0) in uvec2 cell;
layout(location = 1) in vec4 normal;

void main() {
    gl_Position = vec4(cell, 0.0, 1.0) + normal;
    gl_PointSize = 1.0;
}
