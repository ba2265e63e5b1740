#version 450
#if NEAR && FAR && defined(FOG) && defined(RAIN)
#endif
void main() {}
