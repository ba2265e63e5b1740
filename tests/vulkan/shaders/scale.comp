#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint factor = 2;
layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] *= factor;
}
