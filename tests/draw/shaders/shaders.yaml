shaders:
  shape:
    stages: {vertex: shape.vert, fragment: shape.frag}
    features:
      BY_INSTANCE_INDEX: # the instance index is the object, as when each draw is made by hand
      FALLBACK:          # takes no material
    rules: ["!(BY_INSTANCE_INDEX && FALLBACK)"]
