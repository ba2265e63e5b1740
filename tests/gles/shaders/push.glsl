struct Light {
    vec2 levels;
    int steps[2];
};
layout(push_constant) uniform Push {
    mat3 turn;                     // at 0
    layout(row_major) mat2x3 rows; // at 48
    Light lights[2];               // at 72
    uvec2 bits;                    // at 104
} push;
