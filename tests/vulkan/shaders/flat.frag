#version 450
layout(constant_id = 7) const float alpha = 1.0;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0.0, 0.0, 0.0, alpha);
#ifdef RED
    color.r = 1.0;
#endif
#ifdef GREEN
    color.g = 1.0;
#endif
#ifdef BLUE
    color.b = 1.0;
#endif
}

#ifdef UNUSED
void never_called() {}
#endif
