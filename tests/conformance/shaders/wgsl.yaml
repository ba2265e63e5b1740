shaders:
  tile:
    stages: {vertex: tile.wgsl, fragment: tile.wgsl}
    features:
      BY_INDEX:
      GREEDY:
      DIM:
