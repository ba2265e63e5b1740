#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 pixel;

void main() {
    vec3 color = vec3(0.5);
#ifdef TINT
    color = vec3(0.5 + 0.5 * place, 0.8);
#endif
#ifdef RINGS
    color *= 0.75 + 0.25 * cos(20.0 * length(place));
#endif
#ifdef FOG
    color = mix(color, vec3(0.9), 0.5 + 0.5 * place.y);
#endif
    pixel = vec4(color, 1.0);
}
