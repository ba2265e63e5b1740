#version 450
layout(location = 0) out vec4 pixel;

#if PAST == PUSH
layout(push_constant) uniform Push { vec4 values[17]; } push;
#define VALUE push.values[16]
#elif PAST == NAME
layout(push_constant) uniform Push {
    vec4 a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on;
    vec4 value;
} push;
#define VALUE push.value
#else
layout(binding = 0) uniform sampler2D paint;
#define VALUE texelFetch(paint, ivec2(0), 0)
#endif

void main() {
    pixel = VALUE;
}
