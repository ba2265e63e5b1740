# So many names that they are indexed, and values that repeat in another order.
shaders:
  wide:
    stages: {compute: wide.comp}
    features:
      NEAR: {values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
      FAR: {values: [12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]}
      FOG:
      RAIN:
