override value: u32 = 1;
@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;

@compute @workgroup_size(4)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    numbers[id.x] = value + id.x;
}
