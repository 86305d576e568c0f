# Ops that have a twin in NumPy or SciPy, and parameters that the twin lacks.
groups:
  - parameters:
      alpha: A factor for the second input.
    examples: |
      >>> engine.add([1, 2], [10, 20], alpha=2)
      array([21, 42])
      >>> engine.subtract([1, 2], [10, 20], alpha=2)
      array([-19, -38])
  - parameters:
      rounding_mode: None for true division, "floor" to round the quotient down, or "trunc" to round it towards zero.
    examples: |
      >>> engine.divide([7, -7], 2, rounding_mode="trunc")
      array([ 3, -3])
  - parameters:
      eps: If given, `x` is first clamped to [eps, 1 - eps].
    examples: |
      >>> special.logit([0.0, 0.5], eps=0.25).round(4)
      array([-1.0986,  0.    ])
  - parameters:
      rng: >-
        A seed or a `numpy.random.Generator`. Give it to get the engine's fast draws, which are not the numbers that
        NumPy draws from that seed. Without it, a call that NumPy accepts is NumPy's own.
      dtype: The float dtype of the result, by default float64.
    examples: |
      >>> random.normal(0.0, 1.0, (2, 3), rng=7, dtype=np.float32).dtype
      dtype('float32')
      >>> random.uniform(2.0, 3.0, 4, rng=7) // 1
      array([2., 2., 2., 2.])
