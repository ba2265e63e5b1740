# Two shaders whose only difference is the entry point.
shaders:
  add:
    stages:
      compute: {file: entries.wgsl, entry: add}
  clear:
    stages:
      compute: {file: entries.wgsl, entry: clear}
