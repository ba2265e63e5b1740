// What the fragment stages of meshes read and write.
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 facing;
layout(location = 2) in vec3 detail; // u, v, part: 0 plain, 1 accent, 2 alight
layout(location = 3) flat in vec3 color;
layout(location = 4) flat in vec3 accent;
layout(location = 0) out vec4 pixel;

// Meshes are two-sided.
vec3 front_normal(vec3 ray) {
    vec3 normal = normalize(facing);
    return faceforward(normal, ray, normal);
}
