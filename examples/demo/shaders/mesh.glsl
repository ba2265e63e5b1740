// What the vertex stages of meshes read and write.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 surface; // u, v, bone (its fraction blends in the next), part
layout(location = 3) in mat3x4 world_rows;
layout(location = 6) in vec4 instance_color; // w: first bone
layout(location = 7) in vec4 instance_accent;

layout(location = 0) out vec3 world;
layout(location = 1) out vec3 facing;
layout(location = 2) out vec3 detail; // u, v, part
layout(location = 3) flat out vec3 color;
layout(location = 4) flat out vec3 accent;

void emit(vec4 local, vec3 local_normal) {
    world = local * world_rows;
    facing = vec4(local_normal, 0.0) * world_rows;
    detail = surface.xyw;
    color = instance_color.rgb;
    accent = instance_accent.rgb;
    gl_Position = view.clip_from_world * vec4(world, 1.0);
    gl_Position.x += RUN * 1e-7;
}
