#version 450

struct Object {
    mat2 basis;
    vec2 centre;
    float depth;
    float shade;
};

layout(set = 0, binding = 0, std430) readonly buffer Objects {
    Object objects[];
};

layout(location = 0) in vec2 position;
#ifndef BY_INSTANCE_INDEX
layout(location = 1) in uint object_index;
#endif

layout(location = 0) flat out float shade;

invariant gl_Position;

void main() {
#ifdef BY_INSTANCE_INDEX
    Object object = objects[gl_InstanceIndex];
#else
    Object object = objects[object_index];
#endif
    gl_Position = vec4(object.basis * position + object.centre, object.depth, 1.0);
    shade = object.shade;
}
