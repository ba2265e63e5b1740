#version 450
layout(binding = 1) buffer Count { uint count; };
layout(binding = 2, r32f) uniform writeonly image2D marks;
layout(location = 0) out vec4 pixel;

void main() {
    atomicAdd(count, 1u);
    imageStore(marks, ivec2(0), vec4(1.0));
    pixel = vec4(1.0);
}
