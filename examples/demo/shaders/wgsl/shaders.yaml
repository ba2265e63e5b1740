# The shaders of the folder above, for WebGPU.
shaders:
  CharacterLit:
    stages: {vertex: character.wgsl, fragment: character.wgsl}
    features:
      PATTERN: {values: [SCALES, STRIPES, DOTS, WAVES, CHECKS, RAYS, TIPS]}
      FINISH: {values: [LACQUER, PAPER, SILK, FOIL]}
      RIM:
      GLOW:
      TRANSLUCENT:
  WaterSurface:
    stages: {vertex: water.wgsl, fragment: water.wgsl}
    features:
      WAVES: {values: [0, 3, 6]}
      REFLECTION:
      GLINTS:
    rules:
      - "WAVES > 0 || !GLINTS"
  WorldFog:
    stages: {vertex: fog.wgsl, fragment: fog.wgsl}
    features:
      STEPS: {values: [3, 8]}
      WISPS:
  Placeholder:
    stages: {vertex: placeholder.wgsl, fragment: placeholder.wgsl}
  Scenery:
    stages: {vertex: scenery.wgsl, fragment: scenery.wgsl}
  Sky:
    stages: {vertex: sky.wgsl, fragment: sky.wgsl}
  Smooth:
    stages: {vertex: smooth.wgsl, fragment: smooth.wgsl}
  Overlay:
    stages: {vertex: overlay.wgsl, fragment: overlay.wgsl}
