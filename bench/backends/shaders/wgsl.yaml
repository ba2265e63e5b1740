shaders:
  prop:
    stages: {vertex: prop.wgsl, fragment: prop.wgsl}
