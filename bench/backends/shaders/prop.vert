#version 450
layout(binding = 0) uniform sampler2D places; // x and y of each object, in two bytes each
layout(location = 0) in vec2 corner;
layout(location = 1) in uint object;

// Each object has a depth of its own, so the picture does not depend on the order.
void main() {
    vec4 place = texelFetch(places, ivec2(object & 255u, object >> 8), 0);
    vec2 at = (place.xz + place.yw / 256.0) * 2.0 - 1.0;
    gl_Position = vec4(at + corner / 512.0, float(object) / 1048576.0, 1.0);
}
