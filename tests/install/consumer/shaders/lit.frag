#version 450
layout(location = 0) out vec4 color;

void main() {
    color = vec4(1);
#ifdef FOG
    color *= gl_FragCoord.z;
#endif
}
