#version 450
#include "common.glsl"
#include "mesh.glsl"

layout(binding = 1) uniform Skeletons { mat4 bones[160]; };

void main() {
    int bone = int(instance_color.w + surface.z);
    float blend = fract(surface.z);
    mat4 skin = bones[bone] * (1.0 - blend) + bones[bone + 1] * blend;
    emit(skin * vec4(position, 1.0), mat3(skin) * normal);
}
