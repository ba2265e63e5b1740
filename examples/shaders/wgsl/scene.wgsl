#pragma once

struct Scene {
    view_projection: mat4x4f,
    light_projection: mat4x4f,
    light_direction: vec3f,
}
@group(0) @binding(0) var<uniform> scene: Scene;
