#version 450
layout(location = 0) out vec4 color;

#if PAST == PUSH
layout(push_constant) uniform Push { vec4 values[512]; };
#define VALUE values[511]
#elif PAST == STAND_IN
layout(binding = 0) readonly buffer Large { vec4 values[1 << 20]; };
#define VALUE values[1]
#else
#if PAST == SETS
layout(set = 8, binding = 0) uniform sampler2D paints[1];
#elif PAST == ARRAY
layout(binding = 0) uniform sampler2D paints[3];
#else
layout(binding = 0) uniform sampler2D paints[2];
#endif
#define VALUE texelFetch(paints[0], ivec2(0), 0)
#endif

void main() {
    color = VALUE;
}
