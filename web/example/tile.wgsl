// A tile's centre is in xy, and its half size in zw.
@group(0) @binding(0) var<storage> tiles: array<vec4f>;
@group(1) @binding(0) var<uniform> paint: vec4f;

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
}

@vertex
fn place(@location(0) corner: vec2f, @location(1) object: u32) -> Surface {
    let tile = tiles[object];
    return Surface(vec4f(tile.xy + corner * tile.zw, 0.0, 1.0), corner);
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
#ifdef ROUND
    if length(in.corner) > 1.0 {
        discard;
    }
#endif
#ifdef STRIPED
    if abs(in.corner.y) < 0.25 {
        return vec4f(1.0);
    }
#endif
#ifdef PAINTED
    return paint;
#else
    return vec4f(0.4, 0.4, 0.4, 1.0);
#endif
}
