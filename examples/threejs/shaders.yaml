# The physical material of three.js. prepare.py copies this beside the package's shader chunks.
auto_bind: true
include: [chunks]
shaders:
  physical:
    stages:
      vertex: physical.vert
      fragment: physical.frag
    features:
      USE_MAP:
      USE_NORMALMAP:
      USE_TANGENT: {requires: USE_NORMALMAP}
      USE_ENVMAP:
      USE_CLEARCOAT:
      USE_CLEARCOAT_NORMALMAP: {requires: USE_CLEARCOAT}
      USE_SHADOWMAP:
      USE_FOG:
      FOG_EXP2: {requires: USE_FOG}
      USE_SKINNING:
      USE_INSTANCING:
    rules:
      - "!(USE_SKINNING && USE_INSTANCING)"
