@group(0) @binding(0) var<storage, read_write> total: u32;

@compute @workgroup_size(1)
fn add() {
    total += 1u;
}

@compute @workgroup_size(1)
fn clear() {
    total = 0u;
}
