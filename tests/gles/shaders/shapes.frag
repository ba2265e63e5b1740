#version 450
layout(binding = 0) uniform sampler3D t0;
layout(binding = 1) uniform sampler2DArray t1;
layout(binding = 2) uniform samplerCube t2;
layout(binding = 3) uniform samplerCubeArray t3;
layout(binding = 4) uniform sampler2DMS t4;
layout(binding = 5) uniform sampler2DMSArray t5;
layout(binding = 6) uniform samplerBuffer t6;
layout(binding = 7) uniform Large { vec4 values[512]; } large[1];
layout(location = 0) out vec4 pixel;

void main() {
    vec4 at = gl_FragCoord;
    pixel = texture(t0, at.xyz) + texture(t1, at.xyz) + texture(t2, at.xyz) + texture(t3, at) +
            texelFetch(t4, ivec2(0), 0) + texelFetch(t5, ivec3(0), 0) + texelFetch(t6, 0) +
            large[0].values[511];
}
