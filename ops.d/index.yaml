_getitem:
  kind: composite
  summary: a[index], for an index with a mask or an array of integers in it.
  signature: "(a: Array, index: Index)"
  tags: [dynamic_shape]
  composite: indexing.advanced.getitem

_setitem:
  kind: composite
  summary: Does a[index] = value, for an index with a mask or an array of integers in it.
  signature: "(a: Written[Array], index: Index, value: Array)"
  composite: indexing.advanced.setitem

allclose:
  kind: composite
  summary: Whether isclose holds everywhere. It stops soon after the first difference.
  size: operands
  signature: "(a: Operand, b: Operand, rtol: Operand = 1e-05, atol: Operand = 1e-08, equal_nan: bool = False)"
  tags: [exact]
  composite: elementwise.equality.allclose
  fallback: numpy.allclose

array_equal:
  kind: composite
  summary: Whether two arrays have the same shape and elements. It stops soon after the first difference.
  size: operands
  signature: "(a1: Array, a2: Array, equal_nan: bool = False)"
  tags: [exact]
  composite: elementwise.equality.array_equal
  fallback: numpy.array_equal

select:
  kind: composite
  summary: At each place, the choice of the first condition that holds, or else the default.
  size: operands
  signature: "(condlist: Arrays, choicelist: Arrays, default: Array = 0)"
  tags: [exact]
  composite: indexing.choices.select
  fallback: numpy.select

compress:
  kind: structured
  summary: The slices along an axis, or the elements of the flattened array, where a 1-D condition holds.
  cost: heavy
  size: operands
  signature: "(condition: Array, a: Array, axis: Axis = None, out=None)"
  tags: [dynamic_shape]
  meta: indexing.masks.compress_meta
  dispatch: {CPU: indexing.masks.compress}
  fallback: numpy.compress

extract:
  kind: composite
  summary: The elements of the flattened array where the flattened condition holds.
  cost: heavy
  size: operands
  signature: "(condition: Array, arr: Array)"
  tags: [dynamic_shape]
  composite: indexing.masks.extract
  fallback: numpy.extract

putmask:
  kind: composite
  summary: Sets a.flat[n] = values.flat[n % values.size] wherever mask.flat[n] holds.
  cost: heavy
  size: operands
  signature: "(a: Written[Array], /, mask: Array, values: Array)"
  composite: indexing.choices.putmask
  fallback: numpy.putmask

put_along_axis:
  kind: composite
  summary: Writes values at the indices that each line along an axis has. Of repeated indices, the last wins.
  size: operands
  signature: "(arr: Written[Array], indices: Array, values: Array, axis: Axis)"
  tags: [exact]
  composite: indexing.choices.put_along_axis
  fallback: numpy.put_along_axis

copy:
  kind: composite
  summary: A copy of the array, by default in the same order in memory.
  size: copied
  signature: "(a: Array, order: str = 'K', subok: bool = False)"
  composite: shape.copies.copy
  fallback: numpy.copy

ascontiguousarray:
  kind: composite
  summary: The array in C order and with one dimension at least, as a copy only if need be.
  size: in_c_order
  signature: "(a: Viewed[Array], dtype: DType = None, *, like: Array = None)"
  composite: shape.copies.as_contiguous
  fallback: numpy.ascontiguousarray

asfortranarray:
  kind: composite
  summary: The array in Fortran order and with one dimension at least, as a copy only if need be.
  size: in_fortran_order
  signature: "(a: Viewed[Array], dtype: DType = None, *, like: Array = None)"
  composite: shape.copies.as_contiguous
  fallback: numpy.asfortranarray

roll:
  kind: composite
  summary: A copy whose elements are shifted round along some axes, or along the flattened array.
  size: operands
  signature: "(a: Array, shift: Ints, axis: Axes = None)"
  tags: [exact]
  composite: shape.copies.roll
  fallback: numpy.roll

tile:
  kind: composite
  summary: The whole array repeated along each axis.
  size: repeated
  signature: "(A: Array, reps: Ints)"
  tags: [exact]
  composite: shape.copies.tile
  fallback: numpy.tile

repeat:
  kind: composite
  summary: Each slice along an axis, or each element of the flattened array, repeated in place.
  cost: heavy
  size: repeated
  signature: "(a: Array, repeats: Operand, axis: Axis = None)"
  variants: [method]
  composite: shape.repeating.repeat
  fallback: numpy.repeat

pad:
  kind: composite
  summary: A copy with a border along each axis, which the mode fills.
  size: operands
  signature: "(array: Array, pad_width: Any, mode: str = 'constant', *, constant_values: Any = ...,
    reflect_type: str = ..., stat_length: Any = ..., end_values: Any = ..., **kwargs)"
  tags: [exact]
  composite: shape.padding.pad
  fallback: numpy.pad

full:
  kind: composite
  summary: A new array that is filled with fill_value.
  size: filled
  signature: "(shape: Ints, fill_value: Array, dtype: DType = None, order: str = 'C', *, device: str = None,
    like: Array = None)"
  composite: shape.filling.full
  fallback: numpy.full

ones:
  kind: composite
  summary: A new array of ones.
  size: filled
  signature: "(shape: Ints, dtype: DType = None, order: str = 'C', *, device: str = None, like: Array = None)"
  composite: shape.filling.ones
  fallback: numpy.ones

full_like:
  kind: composite
  summary: A new array with the shape, dtype and order of a, which is filled with fill_value.
  size: operands
  signature: "(a: Array, fill_value: Array, dtype: DType = None, order: str = 'K', subok: bool = True,
    shape: Ints = None, *, device: str = None)"
  tags: [exact]
  composite: shape.filling.full_like
  fallback: numpy.full_like

ones_like:
  kind: composite
  summary: A new array of ones with the shape, dtype and order of a.
  size: operands
  signature: "(a: Array, dtype: DType = None, order: str = 'K', subok: bool = True, shape: Ints = None,
    *, device: str = None)"
  tags: [exact]
  composite: shape.filling.ones_like
  fallback: numpy.ones_like

arange:
  kind: composite
  summary: The numbers from start, or from 0, up to stop and without it, a step apart.
  cost: heavy
  size: counted
  signature: "(start_or_stop: Scalar = ..., /, stop: Scalar = None, step: Scalar = 1, dtype: DType = None, *,
    start: Scalar = ..., device: str = None, like: Array = None)"
  composite: shape.ramps.arange
  fallback: numpy.arange

linspace:
  kind: composite
  summary: num evenly spaced numbers from start to stop.
  size: spaced
  signature: "(start: Array, stop: Array, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DType = None, axis: Axis = 0, *, device: str = None)"
  tags: [exact]
  composite: shape.ramps.linspace
  fallback: numpy.linspace
