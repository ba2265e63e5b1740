# format-1.pack was built from this, and must keep opening as it is.
shaders:
  sample:
    stages: {vertex: sample.vert, fragment: sample.frag}
    features:
      A:
      B: {requires: A}
      LIGHTS: {values: [0, 1, 4]}
      QUALITY: {values: [LOW, HIGH]}
    rules: ["QUALITY == HIGH || LIGHTS <= 1"]
  empty:
    stages: {compute: empty.comp}
