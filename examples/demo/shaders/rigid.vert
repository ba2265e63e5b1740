#version 450
#include "common.glsl"
#include "mesh.glsl"

void main() {
    emit(vec4(position, 1.0), normal);
}
