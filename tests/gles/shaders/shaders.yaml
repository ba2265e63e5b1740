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
