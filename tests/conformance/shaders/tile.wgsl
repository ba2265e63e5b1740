// A shape in one cell of a grid of 8 by 8.
@id(0) override BLUE: f32 = 0.0;
@group(0) @binding(0) var<uniform> scale: vec4f;
@group(1) @binding(0) var<uniform> tint: vec4f;
@group(1) @binding(1) var paint: texture_2d<f32>;
@group(1) @binding(5) var filtered: sampler;

struct Vertex {
    @builtin(instance_index) index: u32,
    @location(0) corner: vec2f,
    @location(1) instance: vec4f, // cell, which way x runs, depth, alpha
#ifdef GREEDY
    @location(5) lacking: f32,
#endif
}

struct Corner {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) alpha: f32,
}

@vertex
fn place(in: Vertex) -> Corner {
#ifdef BY_INDEX
    let cell = in.index;
#else
    let cell = u32(in.instance.x);
#endif
    let at = vec2f(f32(cell & 7u), f32(cell >> 3u)) + 0.5 + in.corner * vec2f(in.instance.y, 1.0);
    let clip = at * scale.xy - 1.0;
    return Corner(vec4f(clip.x, -clip.y, in.instance.z, 1.0), in.instance.w);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    var green = textureSampleLevel(paint, filtered, vec2f(0.5), 0.0).g;
#ifdef DIM
    green *= 0.5;
#endif
    return vec4f(tint.r / 255.0, green, BLUE / 255.0, in.alpha);
}
