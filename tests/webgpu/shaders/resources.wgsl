@group(0) @binding(0) var<uniform> shift: vec4f;
@group(0) @binding(9) var<storage> large: array<vec4f, 10000>;
@group(2) @binding(0) var layers: texture_2d_array<f32>;
@group(2) @binding(1) var sky: texture_cube<f32>;
@group(2) @binding(2) var volume: texture_3d<u32>;
@group(2) @binding(3) var ramp: texture_1d<i32>;
@group(2) @binding(4) var shadows: texture_depth_cube_array;
@group(2) @binding(5) var samples: texture_multisampled_2d<f32>;
@group(3) @binding(0) var filtered: sampler;
@group(3) @binding(1) var compared: sampler_comparison;
@group(3) @binding(2) var marks: texture_storage_2d<rgba16float, write>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return shift + large[index];
}

@fragment
fn shade() -> @location(0) vec4f {
    textureStore(marks, vec2i(), shift);
    return textureSample(layers, filtered, vec2f(), 0) + textureSample(sky, filtered, shift.xyz) +
           vec4f(textureLoad(volume, vec3i(), 0)) + vec4f(textureLoad(ramp, 0, 0)) +
           textureSampleCompare(shadows, compared, shift.xyz, 0, 0.5) +
           textureLoad(samples, vec2i(), 0);
}
