shaders:
  lit:
    stages: {fragment: lit.frag}
    features: {FOG: }
