# Sorting, searching, gathering and joining.
setup: |
  >>> x = np.array([[1, 5, 3], [4, 2, 6]])
groups:
  - parameters:
      descending: Whether the greatest value comes first.
      stable: Accepted, and without effect, since equal values always keep their order.
    returns: The named tuple `ValuesAndIndices(values, indices)`, both in the input's shape.
    examples: |
      >>> aten.sort([3, 1, 2], descending=True)
      ValuesAndIndices(values=array([3, 2, 1]), indices=array([0, 2, 1]))
  - returns: The sorted copy.
    examples: |
      >>> engine.msort(x)
      array([[1, 2, 3],
             [4, 5, 6]])
  - parameters:
      k: How many values to select.
      dim: The axis to select along, by default the last.
      largest: Whether to select the largest values, or else the smallest.
      sorted: Whether the values must come best first.
    returns: The named tuple `ValuesAndIndices(values, indices)`, both with length `k` along the axis.
    examples: |
      >>> engine.topk([1, 9, 4, 7], 2)
      ValuesAndIndices(values=array([9, 7]), indices=array([1, 3]))
  - parameters:
      k: The rank of the value, where 1 is the smallest.
      dim: The axis to reduce, by default the last.
    returns: The named tuple `ValuesAndIndices(values, indices)`.
    examples: |
      >>> engine.kthvalue(x, 2)
      ValuesAndIndices(values=array([3, 4]), indices=array([2, 0]))
      >>> engine.mode([[2, 7, 7, 2, 7]])
      ValuesAndIndices(values=array([7]), indices=array([4]))
  - parameters:
      dim: The axis to reduce. None means the whole array.
    returns: A NumPy scalar, or with `dim` the named tuple `ValuesAndIndices(values, indices)`.
    examples: |
      >>> aten.median([1, 2, 3, 4])
      np.int64(2)
      >>> aten.nanmedian([[1.0, np.nan, 3.0, 2.0]], 1)
      ValuesAndIndices(values=array([2.]), indices=array([3]))
  - parameters:
      q: One probability or a vector of them, from 0 to 1.
      dim: The axis to reduce. None means the whole array.
      interpolation: What to give between two values, "linear", "lower", "higher", "midpoint" or "nearest".
    returns: The quantiles. If `q` is a vector, it makes the first axis.
    examples: |
      >>> aten.quantile([1.0, 2.0, 3.0, 5.0], [0.5, 1.0])
      array([2.5, 5. ])
      >>> aten.nanquantile([1.0, np.nan, 3.0], [0.25, 0.5])
      array([1.5, 2. ])
  - parameters:
      sorted_sequence: An ascending vector, or an array of ascending rows with the leading axes of `self`.
      self x: The values to look up.
      boundaries: An ascending vector.
      out_int32: Whether the result is int32 instead of int64.
      right: Whether a value goes after the entries that equal it, or else before them.
      side: The same choice as "left" or "right".
      sorter: Indices that put `sorted_sequence` in ascending order, if it is not.
    returns: For each value, the index at which inserting it would keep the order.
    examples: |
      >>> aten.searchsorted([[1, 3, 5], [2, 4, 6]], [[3], [7]])
      array([[1],
             [3]])
      >>> engine.bucketize([0, 3, 4], [1, 3, 5], right=True)
      array([0, 2, 2])
  - parameters:
      x: The values. Those outside the range are not counted.
      bins: The number of bins.
      min: The left edge of the first bin.
      max: The right edge of the last bin, which includes it.
    returns: The vector of counts, in the input's float dtype, or int64 for integers.
    examples: |
      >>> engine.histc([1.0, 2.0, 1.0, 4.0], bins=4, min=0, max=4)
      array([0., 2., 1., 1.])
  - parameters:
      index: Integer positions in the input, as flattened in C order.
    returns: The elements, in the shape of `index`.
    examples: |
      >>> aten.take(x, [0, 4])
      array([1, 2])
  - parameters:
      index: A vector of integer positions along the axis.
    returns: A new array, in which the axis has the length of `index`.
    examples: |
      >>> engine.index_select(x, 1, [2, 0])
      array([[3, 1],
             [6, 4]])
  - parameters:
      index indices: Integer positions along the axis, in an array with as many dimensions as the input.
      sparse_grad: Accepted, and without effect, since there is no autograd.
    returns: For each position, the input's element at it along the axis, and at the same place along the other axes.
    examples: |
      >>> engine.take_along_dim(x, np.array([[1], [2]]), 1)
      array([[5],
             [6]])
      >>> engine.gather(x, 1, np.array([[1, 1], [2, 0]]))
      array([[5, 5],
             [6, 4]])
  - returns: An int64 matrix with a row for each such element, in C order, and a column for each axis.
    examples: |
      >>> aten.nonzero(x > 4)
      array([[0, 1],
             [1, 2]])
  - parameters:
      mask: An array of bools.
    returns: A vector of the selected elements.
    examples: |
      >>> engine.masked_select(x, x > 3)
      array([5, 4, 6])
  - parameters:
      tensors: A list or tuple of arrays, whose shapes agree except along the axis of the join.
      dim: The result's axis along which the arrays follow each other.
    returns: A new array in the arrays' common dtype.
    examples: |
      >>> aten.cat([[1, 2], [3]])
      array([1, 2, 3])
      >>> aten.stack([[1, 2], [3, 4]], 1)
      array([[1, 3],
             [2, 4]])
      >>> aten.hstack([[1, 2], [3]])
      array([1, 2, 3])
      >>> aten.vstack([[1, 2], [3, 4]])
      array([[1, 2],
             [3, 4]])
      >>> aten.dstack([[1, 2], [3, 4]]).shape
      (1, 2, 2)
      >>> aten.column_stack([[1, 2], [3, 4]])
      array([[1, 3],
             [2, 4]])
  - parameters:
      self: A matrix, or a batch of matrices.
      diagonal: The outermost diagonal to keep. 0 is the main one, and positive ones lie above it.
    returns: A new array with the input's shape and dtype.
    examples: |
      >>> aten.tril(x)
      array([[1, 0, 0],
             [4, 2, 0]])
      >>> aten.triu(x, 1)
      array([[0, 5, 3],
             [0, 0, 6]])
  - parameters:
      v: A vector or a matrix.
      diagonal: Which diagonal. 0 is the main one, and positive ones lie above it.
    returns: A matrix with the vector on that diagonal, or a copy of that diagonal of the matrix.
    examples: |
      >>> aten.diag(x, 1)
      array([5, 6])
  - parameters:
      start: The first position to copy. A negative one counts from the end.
      length: How many positions to copy.
    returns: A new array, in which the axis has that length.
    examples: |
      >>> engine.narrow_copy(x, 1, 1, 2)
      array([[5, 3],
             [2, 6]])
