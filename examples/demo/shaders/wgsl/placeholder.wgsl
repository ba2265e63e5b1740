#define SKINNED
#include "mesh.wgsl"

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    return develop(vec3f(0.16 + 0.08 * front_normal(in, in.world - view.eye.xyz).y));
}
