targets: [vulkan, gles]
shaders:
  prop:
    stages: {vertex: prop.vert, fragment: prop.frag}
