groups:
  - returns: The result for each element, in the input's shape. Integers give floats.
    examples: |
      >>> aten.reciprocal([1, 2, 4])
      array([1.  , 0.5 , 0.25])
      >>> engine.rsqrt([1.0, 4.0, 16.0])
      array([1.  , 0.5 , 0.25])
      >>> engine.lgamma([1.0, 2.0, 5.0]).round(4)
      array([0.    , 0.    , 3.1781])
      >>> aten.angle([1.0, -1.0, 1j]).round(4)
      array([0.    , 3.1416, 1.5708])
  - returns: The fractional part of each element, with that element's sign.
    examples: |
      >>> engine.frac([1.25, -2.5])
      array([ 0.25, -0.5 ])
  - parameters:
      x: The array to add to.
      tensor1: The first factor, or the numerator.
      tensor2: The second factor, or the denominator.
      value: A factor for the product or the quotient.
    returns: The sums, in the shape that the inputs broadcast to.
    examples: |
      >>> engine.addcmul([1.0, 1.0], [2.0, 3.0], [4.0, 5.0], value=0.5)
      array([5. , 8.5])
      >>> engine.addcdiv([1.0, 1.0], [2.0, 3.0], [4.0, 6.0], value=2)
      array([2., 2.])
  - parameters:
      start: The values at weight 0.
      end: The values at weight 1.
      weight: How far to go from `start` to `end`. Outside [0, 1] it extrapolates.
    returns: The interpolated values, in the shape that the inputs broadcast to.
    examples: |
      >>> engine.lerp([0.0, 10.0], [4.0, 20.0], 0.25)
      array([ 1. , 12.5])
  - parameters:
      min: The lower limit, which broadcasts against `x`.
      max: The upper limit, which broadcasts against `x`.
    returns: The limited values. NaN stays NaN.
    examples: |
      >>> engine.clamp_min([1, 5, 9], 4)
      array([4, 5, 9])
      >>> engine.clamp_max([1, 5, 9], 4)
      array([1, 4, 4])
  - parameters:
      nan: What replaces NaN, by default 0.
      posinf: What replaces positive infinity, by default the dtype's greatest finite value.
      neginf: What replaces negative infinity, by default the dtype's least finite value.
    returns: A copy of the input with those replacements.
    examples: |
      >>> aten.nan_to_num([np.nan, np.inf, 2.0], posinf=99)
      array([ 0., 99.,  2.])
  - parameters:
      other: The exponents of 2, which need not be integers.
    returns: The scaled values, in the shape that the inputs broadcast to.
    examples: |
      >>> aten.ldexp([1.0, 3.0], [3, -1])
      array([8. , 1.5])
  - parameters:
      real: The real parts.
      imag: The imaginary parts.
      abs: The magnitudes.
      angle: The arguments, in radians.
    returns: The complex numbers, in the shape that the inputs broadcast to.
    examples: |
      >>> engine.complex([1.0, 2.0], [3.0, np.inf])
      array([1. +3.j, 2.+infj])
      >>> engine.polar([1.0, 2.0], [0.0, np.pi / 4]).round(4)
      array([1.    +0.j    , 1.4142+1.4142j])
  - parameters:
      x: Probabilities.
      eps: If given, `x` is first clamped to [eps, 1 - eps]. Otherwise a value outside [0, 1] gives NaN.
    returns: The log-odds of each element.
    examples: |
      >>> engine.logit([0.0, 0.5, 0.75], eps=0.25).round(4)
      array([-1.0986,  0.    ,  1.0986])
  - parameters:
      n: Which derivative of digamma to take. 0 gives digamma itself.
      self: Where to evaluate it.
    returns: The derivative at each element.
    examples: |
      >>> aten.polygamma(1, [1.0, 2.0]).round(4)
      array([1.6449, 0.6449])
  - parameters:
      window_length: The number of points.
      periodic: Whether to make a symmetric window of one more point and drop the last, as spectral analysis needs.
      beta: The shape parameter. A larger one gives a narrower window.
      dtype: The float dtype of the result.
      device: None or "cpu", which is the only device.
    returns: The window, as a vector.
    examples: |
      >>> aten.kaiser_window(5, periodic=False, beta=4.0).round(4)
      array([0.0885, 0.6334, 1.    , 0.6334, 0.0885])
