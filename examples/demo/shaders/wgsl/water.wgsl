#include "mesh.wgsl"

// Each wave is shorter than the last, turned from it and bent by it, and fades out before it is
// shorter than a pixel.
fn slope(at: vec2f, range: f32) -> vec2f {
    var sum = vec2f(0.0);
    var heading = vec2f(0.28, 0.96);
    var frequency = 0.7;
    var bend = 0.0;
    for (var i = 0; i < WAVES; i++) {
        bend = cos(dot(at, heading) * frequency + view.eye.w * sqrt(frequency) + 1.3 * bend);
        sum += heading * bend * 0.026 / (1.0 + range * range * frequency * 0.00012);
        heading = mat2x2f(-0.74, 0.67, -0.67, -0.74) * heading;
        frequency *= 1.55;
    }
    return sum;
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let range = distance(in.world, view.eye.xyz);
    let ray = (in.world - view.eye.xyz) / range;
    let tilt = slope(in.world.xz, range);
    let normal = normalize(vec3f(tilt.x, 1.0, tilt.y));
    let mirrored = reflect(ray, normal);
#ifdef REFLECTION
    let at = in.at.xy * view.extent.xy + tilt * vec2f(0.12, 0.3);
    let seen = textureSampleLevel(picture, filtered, at, 0.0).rgb;
    let above = -log2(1.0 - 0.98 * seen * seen) / 1.6; // undoes develop
#else
    let above = haze(mirrored) * 0.5;
#endif
    let edge = 1.0 + dot(normal, ray);
    var light = mix(vec3f(0.004, 0.022, 0.045), above, 0.1 + 0.9 * edge * edge * edge * edge);
#ifdef GLINTS
    light += 0.8 * SUNLIGHT * pow(max(dot(mirrored, SUN), 0.0), 900.0) * min(above.r, 1.0);
#endif
    return develop(light);
}
