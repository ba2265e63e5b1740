shaders:
  tile:
    stages:
      vertex: tile.wgsl
      fragment: tile.wgsl
    features:
      PAINTED:
      ROUND: {requires: PAINTED}
      STRIPED: {requires: PAINTED}
