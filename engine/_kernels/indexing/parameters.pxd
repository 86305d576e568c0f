"""Declare what the indexing kernels share with their callers."""

cdef enum:  # what a gather does with an index outside the axis
    RAISE, WRAP, CLIP

cdef enum:
    MASK_BLOCK = 32768  # elements of a mask in a work item of `nonzero`
    COUNT_GRAIN = 8  # the fewest of those blocks that a thread counts

cdef struct Bounds:
    Py_ssize_t low, high  # inclusive, and `low` is 0 or less

cdef struct Step:  # an axis of a gather's output
    Py_ssize_t length, source, indices  # with its strides in the source and in the indices

cdef struct Gather:
    Py_ssize_t width, mode  # a work item is `width` bytes of the output
    Py_ssize_t n, stride, ndim  # the indexed axis, and the number of steps
    Step steps[64]  # from the innermost on

cdef struct Selection:
    size_t totals  # the address of an int64 for each block of the mask, and one more
    Py_ssize_t size, block, ndim  # `block` elements of the mask are a work item
    Py_ssize_t shape[64]  # the shape that indices refer to; with no dimensions, values are selected

cdef enum:  # what a pass over a subscript does
    CHECK, GATHER, SCATTER

cdef enum:
    MAX_INDICES = 8  # index arrays in a subscript
    MAX_POSITIONS = 2048  # in a block

cdef struct Indexed:  # an axis that an index array runs along
    Py_ssize_t n, stride

cdef struct PositionAxis:
    Py_ssize_t length
    Py_ssize_t strides[MAX_INDICES]  # in each index array; with a mask, the first is in the indexed array

cdef struct SliceAxis:
    Py_ssize_t length, array, values  # with its strides in the indexed array and in the values

cdef struct Subscript:  # see Note [Subscripts] in _subscripts.pxd
    Py_ssize_t mode, width  # `width` bytes move as one piece
    Py_ssize_t start, pitch  # the offset that integers and slices add, and the values' stride from position to position
    Py_ssize_t count  # of index arrays, or 0 for a mask
    Indexed indexed[MAX_INDICES]
    Py_ssize_t ndim, size  # of the positions
    PositionAxis axes[64]  # from the innermost on, and two at least
    Py_ssize_t rows, columns, blocks  # a block's extent along the two innermost axes, and the number of blocks
    size_t totals  # as in Selection, or 0 if the values need no count
    Py_ssize_t slice_ndim
    SliceAxis slices[64]  # from the innermost on, and one at least
    Py_ssize_t tile, tiles  # a tile's extent along the innermost of those, and the number of tiles
    Py_ssize_t parts, low, share  # if the writes are ordered, part k owns `share` offsets from low + k * share on
    Py_ssize_t far  # whether the positions reach beyond the cache
