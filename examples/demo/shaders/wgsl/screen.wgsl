#include "common.wgsl"

struct Screen {
    @builtin(position) at: vec4f,
    @location(0) sight: vec3f,
}

// One triangle that covers the picture, at the far plane.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Screen {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Screen(upright(vec4f(corner, 1.0, 1.0)),
                  view.ahead.xyz + view.right.xyz * corner.x + view.down.xyz * corner.y);
}
