#version 310 es
#include "prelude.glsl"
#define varying in
#define gl_FragColor color

layout(location = 0) out vec4 color;

#include <colorspace_pars_fragment>

vec4 linearToOutputTexel(vec4 linear) { return sRGBTransferOETF(linear); }
float luminance(vec3 linear) { return dot(linear, vec3(0.2126, 0.7152, 0.0722)); }

#include <meshphysical_frag>
