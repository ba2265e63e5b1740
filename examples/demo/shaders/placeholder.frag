#version 450
#include "common.glsl"
#include "surface.glsl"

void main() {
    pixel = develop(vec3(0.16 + 0.08 * front_normal(world - view.eye.xyz).y));
}
