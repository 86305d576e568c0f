parameters:
  size: The shape of the result. By default it is the shape that the parameters broadcast to.
  generator: Another name for `rng`.
groups:
  - parameters:
      mean: The means.
      std: The standard deviations, which must not be negative.
    returns: The draws.
    examples: |
      >>> aten.normal(np.zeros(3, np.float32), 2.0, rng=7).dtype
      dtype('float32')
  - parameters:
      p: The probabilities, from 0 to 1.
      dtype: The dtype of the result, by default bool.
    returns: The draws.
    examples: |
      >>> random.bernoulli([0.0, 0.5, 1.0], rng=7)
      array([False, False,  True])
  - parameters:
      self: The probabilities, from 0 to 1. With `p`, only its shape and dtype count.
      p: The probabilities to use in place of `self`.
    returns: Zeros and ones.
    examples: |
      >>> aten.bernoulli([0.0, 0.5, 1.0], rng=7)
      array([0., 0., 1.])
  - parameters:
      self: A vector of weights, or a matrix with a row of weights for each distribution. They need not sum to 1.
      num_samples: How many categories to draw from each row.
      replacement: Whether a category may be drawn more than once.
    returns: The int64 indices, with `num_samples` of them along the last axis.
    examples: |
      >>> aten.multinomial([0.0, 3.0, 0.0], 2, replacement=True, rng=7)
      array([1, 1])
