shaders:
  flat:
    stages: {vertex: flat.wgsl, fragment: flat.wgsl}
    features:
      SHADE: {values: [0, 1, 2, 3, 4, 5, 6, 7]}
      NO_EFFECT:
  divergent:
    stages: {vertex: divergent.wgsl, fragment: divergent.wgsl}
  fill:
    stages: {compute: fill.wgsl}
