#version 450
layout(binding = 3) uniform Material { float gain; vec4 tint; };
layout(location = 0) out vec4 color;

void main() {
#ifdef B
    const int b = 100;
#else
    const int b = 0;
#endif
    // One constant tells which variant this is.
    color = tint * float(1000 + b + LIGHTS * 10 + QUALITY);
}
