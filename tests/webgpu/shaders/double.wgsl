// Both features are valid WGSL, but beyond a device with the default limits.
#ifdef FAR_GROUP
@group(5) @binding(3) var<storage, read_write> numbers: array<u32>;
#else
@group(0) @binding(3) var<storage, read_write> numbers: array<u32>;
#endif
override factor = 1u;

#ifdef HUGE
@compute @workgroup_size(512)
#else
@compute @workgroup_size(4)
#endif
fn main(@builtin(global_invocation_id) id: vec3u) {
    numbers[id.x] *= factor;
}
