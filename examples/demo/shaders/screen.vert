#version 450
#include "common.glsl"

layout(location = 0) out vec3 sight;

// One triangle that covers the picture, at the far plane.
void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    sight = view.ahead.xyz + view.right.xyz * corner.x + view.down.xyz * corner.y;
    gl_Position = vec4(corner, 1.0, 1.0);
}
