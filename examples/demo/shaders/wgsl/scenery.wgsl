#include "mesh.wgsl"

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let range = distance(in.world, view.eye.xyz);
    let ray = (in.world - view.eye.xyz) / range;
    let normal = front_normal(in, ray);
    let albedo = mix(in.color, in.accent, min(in.detail.z, 1.0));
    var light = albedo * (skylight(normal) + SUNLIGHT * max(dot(normal, SUN) + 0.15, 0.0));
    light += vec3f(4.5, 1.5, 0.3) * max(in.detail.z - 1.0, 0.0) * (1.0 - 0.7 * in.detail.y);
    return develop(through_air(light, ray, range));
}
