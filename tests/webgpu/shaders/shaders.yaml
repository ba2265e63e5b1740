shaders:
  double:
    stages: {compute: double.wgsl}
    features:
      FAR_GROUP:
      HUGE:
  resources:
    stages: {vertex: resources.wgsl, fragment: resources.wgsl}
  shadow:
    stages: {vertex: resources.wgsl}
  green:
    stages: {vertex: green.wgsl, fragment: green.wgsl}
