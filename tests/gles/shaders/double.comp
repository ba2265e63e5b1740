#version 450
layout(local_size_x = 4) in;
layout(set = 1, binding = 3) buffer Numbers { uint numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] *= 2u;
}
