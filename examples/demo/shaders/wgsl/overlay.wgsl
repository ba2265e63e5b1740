#include "common.wgsl"

struct Corner {
    @builtin(position) at: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

// Each instance is a rectangle of the font's atlas, placed in pixels.
@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) area: vec4f, @location(1) glyph: vec4f,
         @location(2) color: vec4f) -> Corner {
    let corner = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
    let at = mix(area.xy, area.zw, corner) * view.extent.xy * 2.0 - 1.0;
    return Corner(upright(vec4f(at, 0.0, 1.0)), mix(glyph.xy, glyph.zw, corner), color);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    return vec4f(in.color.rgb, in.color.a * textureSampleLevel(picture, filtered, in.uv, 0.0).a);
}
