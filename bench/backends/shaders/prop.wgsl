@id(0) override SHADE: f32 = 0.0;
@group(0) @binding(0) var places: texture_2d<f32>; // x and y of each object, in two bytes each
@group(1) @binding(0) var<uniform> tint: vec4f;
@group(1) @binding(1) var paint: texture_2d<f32>;
@group(1) @binding(5) var filtered: sampler;

// Each object has a depth of its own, so the picture does not depend on the order.
@vertex
fn place(@location(0) corner: vec2f, @location(1) object: u32) -> @builtin(position) vec4f {
    let bytes = textureLoad(places, vec2u(object & 255u, object >> 8u), 0);
    let at = (bytes.xz + bytes.yw / 256.0) * 2.0 - 1.0 + corner / 512.0;
    return vec4f(at.x, -at.y, f32(object) / 1048576.0, 1.0);
}

@fragment
fn shade() -> @location(0) vec4f {
    return vec4f(tint.r, textureSampleLevel(paint, filtered, vec2f(0.5), 0.0).g, SHADE, 1.0);
}
