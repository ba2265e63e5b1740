// Covers the target with its object in red and its variant in green.
struct Surface {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) object: u32,
}

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) object: u32) -> Surface {
    return Surface(vec4f(f32(corner & 1) * 4 - 1, f32(corner & 2) * 2 - 1, 0, 1), object);
}

#ifdef NO_EFFECT
#endif

@fragment
fn shade(in: Surface) -> @location(0) vec4u {
    return vec4u(in.object, SHADE, 0, 1);
}
