#version 450
// A shape in one cell of a grid of 8 by 8.
layout(binding = 0) uniform Grid { vec4 scale; };
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 instance; // cell, which way x runs, depth, alpha
#ifdef GREEDY
layout(location = 5) in float lacking;
#endif
layout(location = 0) flat out float alpha;

void main() {
#ifdef BY_INDEX
    int cell = gl_InstanceIndex;
#else
    int cell = int(instance.x);
#endif
    vec2 at = vec2(cell & 7, cell >> 3) + 0.5 + corner * vec2(instance.y, 1.0);
    gl_Position = vec4(at * scale.xy - 1.0, instance.z, 1.0);
    alpha = instance.w;
#ifdef GREEDY
    alpha += lacking;
#endif
}
