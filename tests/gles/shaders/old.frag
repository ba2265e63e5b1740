#version 300 es
precision mediump float;
uniform sampler2D paint;
in vec2 uv;
out vec4 pixel;

void main() {
    pixel = texture(paint, uv);
}
