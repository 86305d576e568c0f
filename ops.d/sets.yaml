# ---- Sets

unique:
  kind: composite
  summary: The distinct elements, or slices along an axis, in order; and if asked, their indices and counts.
  as_numpy: unique
  signature: >-
    (ar: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False,
    axis: Axis = None, *, equal_nan: bool = True, sorted: bool = True)
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.unique
  fallback: numpy.unique

unique_all:
  kind: composite
  summary: The distinct elements in order, their first indices, each element's index among them, and their counts.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_all

unique_counts:
  kind: composite
  summary: The distinct elements in order, and how often each occurs. No NaN equals another.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_counts

unique_inverse:
  kind: composite
  summary: The distinct elements in order, and each element's index among them. No NaN equals another.
  as_numpy: unique_form
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_inverse

unique_values:
  kind: composite
  summary: The distinct elements in order. No NaN equals another.
  as_numpy: never
  signature: "(x: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.distinct.array_api_form
  fallback: numpy.unique_values

isin:
  kind: structured
  summary: Whether each element is among the test elements.
  cost: heavy
  as_numpy: isin
  signature: >-
    (element: Array, test_elements: Array, assume_unique: bool = False, invert: bool = False, *, kind: str = None)
  tags: [converts_operands]
  meta: sets.membership.isin_meta
  dispatch: {CPU: sets.membership.isin}
  fallback: numpy.isin

union1d:
  kind: composite
  summary: The distinct elements that are in either array, in order.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.union1d
  fallback: numpy.union1d

intersect1d:
  kind: composite
  summary: The distinct elements that are in both arrays, in order; and if asked, their first indices in each.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False, return_indices: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.intersect1d
  fallback: numpy.intersect1d

setdiff1d:
  kind: composite
  summary: The distinct elements of the first array that are not in the second.
  cost: moderate
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.setdiff1d
  fallback: numpy.setdiff1d

setxor1d:
  kind: composite
  summary: The distinct elements that are in just one of two arrays, in order.
  as_numpy: set_operation
  signature: "(ar1: Array, ar2: Array, assume_unique: bool = False)"
  tags: [dynamic_shape, converts_operands]
  composite: sets.operations.setxor1d
  fallback: numpy.setxor1d

# ---- Sorting by several keys, interpolation, and histograms of points

lexsort:
  kind: structured
  summary: The indices that sort stably by several keys, of which the last is the most significant.
  cost: heavy
  signature: "(keys: Arrays, axis: Axis = -1)"
  tags: [contraction]
  meta: sorting.lexical.lexsort_meta
  dispatch: {CPU: sorting.lexical.lexsort}
  fallback: numpy.lexsort

interp:
  kind: structured
  summary: The piecewise linear function through the points (xp, fp), at x. xp must ascend.
  cost: heavy
  signature: "(x: Array, xp: Array, fp: Array, left: Array = None, right: Array = None, period: Any = None)"
  tags: [converts_operands]
  meta: sorting.interpolation.interp_meta
  dispatch: {CPU: sorting.interpolation.interp}
  fallback: numpy.interp

histogram2d:
  kind: composite
  summary: The count, weight or density of the points (x, y) in each bin of a grid, and the edges along x and along y.
  cost: heavy
  signature: >-
    (x: Array, y: Array, bins: Viewed[Index] = 10, range: Any = None, density: bool = None, weights: Array = None)
  tags: [converts_operands]
  composite: histogram.grids.histogram2d
  fallback: numpy.histogram2d

histogramdd:
  kind: composite
  summary: The count, weight or density of the points in each bin of a grid, and a list of the edges along each axis.
  cost: heavy
  signature: >-
    (sample: Index, bins: Viewed[Index] = 10, range: Any = None, density: bool = None, weights: Array = None)
  composite: histogram.grids.histogramdd
  fallback: numpy.histogramdd
