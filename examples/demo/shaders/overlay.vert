#version 450
#include "common.glsl"

// Each instance is a rectangle of the font's atlas, placed in pixels.
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 glyph;
layout(location = 2) in vec4 instance_color;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 color;

void main() {
    vec2 corner = vec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1);
    uv = mix(glyph.xy, glyph.zw, corner);
    color = instance_color;
    gl_Position = vec4(mix(place.xy, place.zw, corner) * view.target.xy * 2.0 - 1.0, 0.0, 1.0);
}
