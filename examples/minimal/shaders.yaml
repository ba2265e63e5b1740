shaders:
  tile:
    stages: {vertex: tile.vert, fragment: tile.frag}
    features:
      TINT:
      RINGS: {requires: TINT}
      FOG:
