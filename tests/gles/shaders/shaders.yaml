targets: [gles]
shaders:
  pushed:
    stages: {vertex: pushed.vert, fragment: pushed.frag}
  arrays:
    stages: {vertex: cover.vert, fragment: arrays.frag}
  shadow:
    stages: {vertex: cover.vert}
  written:
    gles_version: 3.1
    stages: {vertex: cover.vert, fragment: written.frag}
  double:
    stages: {compute: double.comp}
  old:
    auto_bind: true
    stages: {vertex: old.vert, fragment: old.frag}
  shapes:
    gles_version: 3.2
    stages: {vertex: cover.vert, fragment: shapes.frag}
  numbers:
    stages: {vertex: numbers.vert}
  limits:
    stages: {vertex: cover.vert, fragment: limits.frag}
    features:
      PAST: {values: [PUSH, NAME, POINTS]}
