targets: [vulkan, gles]
shaders:
  # The three materials that the scene meets part-way through.
  CharacterLit:
    stages: {vertex: skinned.vert, fragment: character.frag}
    features:
      PATTERN: {values: [SCALES, STRIPES, DOTS, WAVES, CHECKS, RAYS, TIPS]}
      FINISH: {values: [LACQUER, PAPER, SILK, FOIL]}
      RIM:
      GLOW:
      TRANSLUCENT:
  WaterSurface:
    stages: {vertex: rigid.vert, fragment: water.frag}
    features:
      WAVES: {values: [0, 3, 6]}
      REFLECTION:
      GLINTS:
    rules:
      - "WAVES > 0 || !GLINTS"
  WorldFog:
    stages: {vertex: screen.vert, fragment: fog.frag}
    features:
      STEPS: {values: [3, 8]}
      WISPS:

  # What is there from the first frame.
  Placeholder:
    stages: {vertex: skinned.vert, fragment: placeholder.frag}
  Scenery:
    stages: {vertex: rigid.vert, fragment: scenery.frag}
  Sky:
    stages: {vertex: screen.vert, fragment: sky.frag}
  Smooth:
    stages: {vertex: screen.vert, fragment: smooth.frag}
  Overlay:
    stages: {vertex: overlay.vert, fragment: overlay.frag}
