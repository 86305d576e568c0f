setup: |
  >>> x = np.array([[1.0, 5.0, 3.0], [4.0, 2.0, 6.0]])
parameters:
  dim: The axis or axes to reduce. None means all of them.
groups:
  - returns: The reduced array, or a NumPy scalar if no axis is left.
    examples: |
      >>> aten.sum(x, 1)
      array([ 9., 12.])
      >>> aten.nansum([[1.0, np.nan], [2.0, 3.0]], 1)
      array([1., 5.])
      >>> aten.prod(x, 1)
      array([15., 48.])
      >>> aten.mean(x, 0, keepdim=True)
      array([[2.5, 3.5, 4.5]])
      >>> aten.all(x > 1, 1)
      array([False,  True])
      >>> aten.any(x > 5, 1)
      array([False,  True])
      >>> engine.logsumexp([[1000.0, 1000.0]], dim=1).round(4)
      array([1000.6931])
      >>> aten.frobenius_norm([[3.0, 4.0], [6.0, 8.0]], [1])
      array([ 5., 10.])
  - parameters:
      dim: The axis or axes to reduce. An empty tuple means all of them.
    returns: The extreme values, or a NumPy scalar if no axis is left. A NaN reaches the result.
    examples: |
      >>> aten.amin(x, 1)
      array([1., 2.])
      >>> aten.amax(x, 1)
      array([5., 6.])
  - returns: The named tuple `Bounds(min, max)`.
    examples: |
      >>> engine.aminmax(x, dim=1)
      Bounds(min=array([1., 2.]), max=array([5., 6.]))
  - parameters:
      unbiased: True divides by n - 1, and False by n.
      correction: What to subtract from n in the divisor, by default 1. Give it or `unbiased`, not both.
    returns: The reduced array, or a NumPy scalar if no axis is left.
    examples: |
      >>> aten.var(x, 1)
      array([4., 4.])
      >>> aten.std(x, 1)
      array([2., 2.])
  - parameters:
      other: A Python int stands for `dim`. Anything else is a second array, to compare with element by element.
      dim: The axis to reduce.
    returns: >-
      A NumPy scalar for one array; the named tuple `ValuesAndIndices(values, indices)` with an axis; and an array for
      two arrays.
    examples: |
      >>> aten.min(x, 1)
      ValuesAndIndices(values=array([1., 2.]), indices=array([0, 1]))
      >>> aten.max(x, 1)
      ValuesAndIndices(values=array([5., 6.]), indices=array([1, 2]))
  - parameters:
      dim: The axis to reduce. With None, the index is into the flattened array.
    returns: The indices, or a NumPy scalar if no axis is left.
    examples: |
      >>> aten.argmin(x, 1)
      array([0, 1])
      >>> aten.argmax(x, 1)
      array([1, 2])
  - parameters:
      ord p: The order of the norm. inf gives the greatest magnitude, -inf the least, and 0 counts the nonzero elements.
    returns: The norms, which are real, or a NumPy scalar if no axis is left.
    examples: |
      >>> aten.linalg_vector_norm([[3.0, 4.0], [6.0, 8.0]], dim=1)
      array([ 5., 10.])
      >>> aten.norm(x, 1, 1)
      array([ 9., 12.])
  - parameters:
      p: The order of the norm, which is positive.
      dim: The axis whose slices are measured. Each norm is taken over all the other axes.
      maxnorm: The greatest norm that a slice may keep.
    returns: A new array with the input's shape.
    examples: |
      >>> engine.renorm([[3.0, 4.0], [0.3, 0.4]], 2, 0, 1.0).round(4)
      array([[0.6, 0.8],
             [0.3, 0.4]])
  - parameters:
      dim: The axis along which the probabilities sum to 1.
      half_to_float: Whether float16 and bfloat16 give float32.
    returns: The probabilities, or their logarithms, in the input's shape.
    examples: |
      >>> engine.softmax([0.0, np.log(3)], dim=0)
      array([0.25, 0.75])
      >>> engine.log_softmax([0.0, 0.0], dim=0).round(4)
      array([-0.6931, -0.6931])
      >>> aten._log_softmax([0.0, 0.0], 0, False).round(4)
      array([-0.6931, -0.6931])
  - parameters:
      dim: The axis to run along.
    returns: The running results, in the input's shape.
    examples: |
      >>> aten.cumsum(x, 1)
      array([[ 1.,  6.,  9.],
             [ 4.,  6., 12.]])
      >>> aten.cumprod(x, 1)
      array([[ 1.,  5., 15.],
             [ 4.,  8., 48.]])
      >>> engine.logcumsumexp([0.0, 0.0, 0.0], 0).round(4)
      array([0.    , 0.6931, 1.0986])
  - parameters:
      dim: The axis to run along.
    returns: The named tuple `ValuesAndIndices(values, indices)`, both in the input's shape.
    examples: |
      >>> engine.cummin([3, 1, 2, 1], 0)
      ValuesAndIndices(values=array([3, 1, 1, 1]), indices=array([0, 1, 1, 3]))
      >>> engine.cummax([1, 3, 2, 3], 0)
      ValuesAndIndices(values=array([1, 3, 3, 3]), indices=array([0, 1, 1, 3]))
  - parameters:
      n: How many times to take differences.
      dim: The axis to take them along.
      prepend: Values to put before the input first.
      append: Values to put after the input first.
    returns: The differences. Each round shortens the axis by 1.
    examples: |
      >>> aten.diff([1, 4, 9, 16])
      array([3, 5, 7])
