# ---- Contractions --------------------------------------------------------------------------------------

einsum:
  kind: composite
  summary: The sum of products that the subscripts describe, or a view if they only rearrange one array.
  as_numpy: einsum
  signature: >-
    (*operands: Viewed[Terms], out=None, optimize: Any = False, dtype: DType = None, order: str = 'K',
    casting: str = 'safe')
  composite: linalg.einsum.einsum
  fallback: numpy.einsum

vecdot:
  kind: structured
  summary: The dot products of vectors along an axis, with x1 conjugated, broadcast over the other axes.
  as_numpy_complex: with_finite_results
  signature: &vector_product >-
    (x1: Array, x2: Array, /, out=None, *, axes: Any = None, axis: Axis = None, keepdims: bool = False,
    casting: str = 'same_kind', order: str = 'K', dtype: DType = None, subok: bool = True, signature: Any = None,
    sig: Any = None)
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.vecdot
  dispatch: {CPU: linalg.vectors.product}

linalg.vecdot:
  kind: structured
  summary: The dot products of vectors along an axis, with x1 conjugated, broadcast over the other axes.
  as_numpy_complex: with_finite_results
  signature: "(x1: Array, x2: Array, /, *, axis: Axis = -1)"
  tags: [contraction]
  meta: linalg.vectors.vecdot_meta
  fallback: numpy.linalg.vecdot
  dispatch: {CPU: linalg.vectors.product}

matvec:
  kind: structured
  summary: The products of matrices and vectors, broadcast over the leading axes.
  as_numpy_complex: with_finite_results
  signature: *vector_product
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.matvec
  dispatch: {CPU: linalg.vectors.product}

vecmat:
  kind: structured
  summary: The products of conjugated vectors and matrices, broadcast over the leading axes.
  as_numpy_complex: with_finite_results
  signature: *vector_product
  tags: [contraction]
  meta: linalg.vectors.gufunc_meta
  fallback: numpy.vecmat
  dispatch: {CPU: linalg.vectors.product}

trace:
  kind: composite
  summary: The sums along diagonals.
  as_numpy: trace
  signature: "(a: Array, offset: int = 0, axis1: Axis = 0, axis2: Axis = 1, dtype: DType = None, out=None)"
  tags: [contraction]
  variants: [method]
  composite: linalg.diagonals.trace
  fallback: numpy.trace

linalg.trace:
  kind: composite
  summary: The sums along diagonals of the last two axes.
  as_numpy: trace
  signature: "(x: Array, /, *, offset: int = 0, dtype: DType = None, out=None)"
  composite: linalg.diagonals.matrix_trace
  fallback: numpy.linalg.trace

# ---- Statistics ----------------------------------------------------------------------------------------

average:
  kind: composite
  summary: The weighted mean, and with `returned` the sum of the weights too.
  as_numpy: mean
  as_numpy_complex: complex_average
  signature: "(a: Array, axis: Axes = None, weights: Array = None, returned: bool = False, *, keepdims: bool = False)"
  composite: statistics.moments.average
  fallback: numpy.average

cov:
  kind: structured
  summary: The covariance matrix of variables that lie in rows, or in columns.
  as_numpy_complex: with_finite_results
  signature: >-
    (m: Array, y: Array = None, rowvar: bool = True, bias: bool = False, ddof: int = None, fweights: Array = None,
    aweights: Array = None, *, dtype: DType = None)
  meta: statistics.moments.cov_meta
  fallback: numpy.cov
  dispatch: {CPU: statistics.moments.cov}

corrcoef:
  kind: structured
  summary: Pearson's correlation coefficients of variables that lie in rows, or in columns.
  as_numpy_complex: with_finite_results
  signature: "(x: Array, y: Array = None, rowvar: bool = True, *, dtype: DType = None)"
  meta: statistics.moments.corrcoef_meta
  fallback: numpy.corrcoef
  dispatch: {CPU: statistics.moments.corrcoef}

gradient:
  kind: composite
  summary: The derivatives along each axis, by central differences inside and one-sided ones at the edges.
  as_numpy_complex: with_finite_results
  signature: "(f: Array, *varargs: Operands, axis: Axes = None, edge_order: int = 1)"
  composite: statistics.calculus.gradient
  fallback: numpy.gradient

_gradient:
  kind: composite
  summary: Fill `result` with the derivatives along the first axis, for one distance or for one per interval.
  signature: "(result: Written[Array], f: Array, distances: Operand, edge_order: int)"
  composite: statistics.calculus.differentiate

_slope:
  kind: elementwise
  summary: (after - before) / distance.
  signature: (after, before, distance, /)
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: float, expression: "(a - b) / c"}

trapezoid:
  kind: composite
  summary: The integral along an axis, by the trapezoidal rule.
  as_numpy_complex: with_finite_results
  signature: "(y: Array, x: Array = None, dx: Operand = 1.0, axis: Axis = -1)"
  composite: statistics.calculus.trapezoid
  fallback: numpy.trapezoid

_trapezium:
  kind: elementwise
  summary: distance * (after + before) / 2.
  signature: (after, before, distance, /)
  meta: ternary
  dispatch:
    CPU:
      - {dtypes: float, expression: "c * (a + b) * .5"}

convolve:
  kind: structured
  summary: The linear convolution of two sequences.
  cost: moderate
  as_numpy_complex: with_finite_results
  signature: "(a: Array, v: Array, mode: str = 'full')"
  meta: statistics.series.sliding_meta
  fallback: numpy.convolve
  dispatch: {CPU: statistics.series.slide}

correlate:
  kind: structured
  summary: The cross-correlation of two sequences, with v conjugated.
  cost: moderate
  as_numpy_complex: with_finite_results
  signature: "(a: Array, v: Array, mode: str = 'valid')"
  meta: statistics.series.sliding_meta
  fallback: numpy.correlate
  dispatch: {CPU: statistics.series.slide}

polyval:
  kind: structured
  summary: The values at x of the polynomial with the coefficients p, from the highest power down.
  cost: moderate
  signature: "(p: Array, x: Array)"
  meta: statistics.series.polyval_meta
  fallback: numpy.polyval
  dispatch: {CPU: statistics.series.polyval}
