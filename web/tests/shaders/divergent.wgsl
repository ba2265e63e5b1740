// The build's validator lets this derivative in non-uniform control flow pass. A browser does not.
@vertex
fn place() -> @builtin(position) vec4f {
    return vec4f(0);
}

@fragment
fn shade(@builtin(position) at: vec4f) -> @location(0) vec4u {
    if at.x > 1 {
        return vec4u(u32(dpdx(at.y)));
    }
    return vec4u(0);
}
