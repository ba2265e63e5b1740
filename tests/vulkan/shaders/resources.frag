#version 450
#extension GL_EXT_nonuniform_qualifier : enable
layout(location = 0) out vec4 color;

#if KIND == COMMON
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler2D planes[3];
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(binding = 5) uniform sampler2DArrayShadow cascades;
layout(binding = 6) uniform usampler2D numbers;
layout(binding = 7) uniform sampler2DMS samples;
layout(binding = 8) uniform texture2D bare;
layout(binding = 9) uniform sampler filtering;
layout(set = 1, binding = 0) uniform isamplerBuffer texels;
layout(set = 1, binding = 1, r32ui) uniform uimage2D counts;
layout(set = 1, binding = 2, rgba8) readonly uniform imageBuffer stored;
layout(set = 1, binding = 3) readonly buffer Lights { vec4 lights[]; };

void main() {
    vec4 at = gl_FragCoord;
    color = texture(line, at.x) + texture(planes[2], at.xy) + texture(volume, at.xyz) +
            texture(cube, at.xyz) + texture(cubes, at) + texture(cascades, at) +
            vec4(texture(numbers, at.xy)) + texelFetch(samples, ivec2(0), 1) +
            texture(sampler2D(bare, filtering), at.xy) + vec4(texelFetch(texels, 0)) +
            float(imageAtomicAdd(counts, ivec2(0), 1u)) + imageLoad(stored, 0) + lights[1];
}
#elif KIND == SUBPASS
layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;

void main() {
    color = subpassLoad(before);
}
#elif KIND == UNSIZED
layout(binding = 0) uniform sampler2D all_textures[];

void main() {
    color = texture(all_textures[int(gl_FragCoord.x)], vec2(0.0));
}
#else
layout(binding = 1) readonly buffer Colors { vec4 first; };

void main() {
    color = first;
}
#endif
