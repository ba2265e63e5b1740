// What both stages expect of the renderer around them.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler2DShadow;
precision highp samplerCubeShadow;

#define HIGH_PRECISION
#define PHYSICAL
#define HAS_NORMAL
#define SHADOWMAP_TYPE_PCF
#define MAP_UV uv
#define NORMALMAP_UV uv
#define CLEARCOAT_NORMALMAP_UV uv
#define texture2D texture
#define textureCube texture
#define textureCubeLodEXT textureLod

#ifdef USE_NORMALMAP
#define USE_NORMALMAP_TANGENTSPACE
#endif

#ifdef USE_ENVMAP
#define ENVMAP_TYPE_PMREM
#define ENVMAP_MODE_REFLECTION
#define ENVMAP_BLENDING_NONE
#define ENVMAP_MAX_LOD 8.0
#define ENVMAP_SIZE 256.0
#endif

uniform mat4 viewMatrix;
uniform vec3 cameraPosition;
uniform int orthographic;
#define isOrthographic (orthographic != 0)
