#version 450
void main() {
#ifdef A
    gl_Position = vec4(1.0);
#endif
}
