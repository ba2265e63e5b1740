targets: [vulkan, gles]
shaders:
  tile:
    stages: {vertex: tile.vert, fragment: tile.frag}
    features:
      BY_INDEX:
      GREEDY:
      DIM:
