# One material with six switches: 64 combinations, 32 of them reachable.
targets: [vulkan, gles]
shaders:
  lit:
    stages:
      vertex: lit.vert
      fragment: lit.frag
    features:
      USE_UV:
      USE_VCOLOR:
      ALPHA_TEST:
      EMISSIVE:
      NORMAL_MAP: {requires: USE_UV}
      SHADOW_RECEIVE: {requires: NORMAL_MAP}
