#version 450
layout(set = 0, binding = 1) uniform Camera { vec4 scale; };
layout(location = 0) in vec2 position;
#ifdef TINTED
layout(location = 3) in vec4 tint;
#else
const vec4 tint = vec4(1.0);
#endif
layout(location = 0) out vec4 shade;

void main() {
    shade = tint;
    gl_Position = vec4(position * scale.xy, 0.5, 1.0);
}
