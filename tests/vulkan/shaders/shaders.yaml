shaders:
  flat:
    stages: {vertex: cover.vert, fragment: flat.frag}
    features:
      RED:
      GREEN:
      BLUE: {requires: RED}
      UNUSED:
  depth:
    stages: {vertex: cover.vert}
  mesh:
    stages: {vertex: mesh.vert, fragment: mesh.frag}
    features:
      TINTED:
      TEXTURED:
  patches:
    stages:
      vertex: cover.vert
      tess_control: patches.tesc
      tess_evaluation: patches.tese
      geometry: patches.geom
      fragment: flat.frag
    features:
      GREEN:
  resources:
    stages: {vertex: cover.vert, fragment: resources.frag}
    features:
      KIND: {values: [COMMON, SUBPASS, UNSIZED, CLASH]}
  scale:
    stages: {compute: scale.comp}
  lonely:
    stages: {fragment: flat.frag}
  limits:
    stages: {vertex: cover.vert, fragment: limits.frag}
    features:
      PAST: {values: [NOTHING, ARRAY, SETS, PUSH, STAND_IN]}
  mixed:
    stages: {fragment: flat.frag, compute: scale.comp}
