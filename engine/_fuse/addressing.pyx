"""Move a view or a roll of an elementwise node onto the arrays that it reads, so that the node need not be stored."""

cimport numpy as cnp

from engine._fuse.graph cimport (
    ARRAY, ELEMENTWISE, ROLLED, VOLATILE, array_node, computed_node, shape_of, strides_unless_c, view_at, walk,
)

cnp.import_array()


cdef Node rebuilt(Node root, tuple shape, dict made):
    """Return a copy of an elementwise node, of this shape, that reads the nodes in `made` in place of their keys."""
    cdef Node node
    for node in walk([root], False):
        if node.kind == ELEMENTWISE and node not in made:
            inputs = tuple([made.get(each, each) for each in node.inputs])
            made[node] = computed_node(ELEMENTWISE, node.value, node.dtype, shape, inputs)
    return made[root]


cdef list arrays_of(Node root):
    return [node for node in walk([root], False) if (<Node>node).kind == ARRAY and (<Node>node).size > 1]


cdef Node readdressed(Node old, array):
    cdef Node node = array_node(array, old.source)
    node.traits = old.traits & VOLATILE
    return node


cdef Node viewed(Buffer buffer, cnp.ndarray view):
    """Return the node of a view of a lazy buffer, or None unless each axis of the view steps along one of the buffer's."""
    cdef cnp.ndarray whole = buffer.array, array
    cdef Py_ssize_t starts[64]
    cdef Py_ssize_t reach[2][64]
    cdef Py_ssize_t steps[64]
    cdef Py_ssize_t strides[64]
    cdef int axes[64]
    cdef Py_ssize_t offset = view.data - whole.data, stride
    cdef int dim, axis, own
    cdef Node leaf
    if view.descr != whole.descr or offset % whole.descr.itemsize:
        return None
    for axis in range(whole.ndim):
        starts[axis] = offset // whole.strides[axis] % whole.shape[axis]
        reach[0][axis] = reach[1][axis] = starts[axis]
    for dim in range(view.ndim):
        axes[dim], stride = -1, view.strides[dim] if view.shape[dim] > 1 else 0
        for axis in range(whole.ndim):
            if whole.strides[axis] <= abs(stride) < whole.strides[axis] * whole.shape[axis]:
                axes[dim], steps[dim] = axis, stride // whole.strides[axis]
        if stride and (axes[dim] < 0 or stride % whole.strides[axes[dim]]):
            return None
        if stride:
            reach[stride > 0][axes[dim]] += steps[dim] * (view.shape[dim] - 1)
            if reach[0][axes[dim]] < 0 or reach[1][axes[dim]] >= whole.shape[axes[dim]]:
                return None

    made = {}
    for leaf in arrays_of(buffer.node):
        array, offset = <cnp.ndarray>leaf.value, 0
        for own in range(array.ndim):
            offset += starts[own + whole.ndim - array.ndim] * array.strides[own] * (array.shape[own] > 1)
        for dim in range(view.ndim):
            own = axes[dim] + array.ndim - whole.ndim
            strides[dim] = steps[dim] * array.strides[own] if axes[dim] >= 0 <= own and array.shape[own] > 1 else 0
        made[leaf] = readdressed(leaf, view_at(array, array.data + offset, view.ndim, <Py_ssize_t*>view.shape, strides, array))
    for leaf in walk([buffer.node], False):
        if leaf.kind == ARRAY and leaf.size == 1 and leaf.shape:  # it may have more axes than the view
            made[leaf] = readdressed(leaf, leaf.value.reshape(()))
    leaf = rebuilt(buffer.node, shape_of(view), made)
    leaf.strides = strides_unless_c(view)
    return leaf


cdef bint keeps_rows(Buffer buffer, cnp.ndarray view) except -1:
    """Return whether each row of a view lies in the same row of a buffer in C order."""
    cdef cnp.ndarray whole = buffer.array
    cdef Py_ssize_t low = view.data - whole.data, high = low + view.descr.itemsize
    cdef int dim
    if buffer.strides is not None or not view.ndim or (view.shape[0], view.strides[0]) != (whole.shape[0], whole.strides[0]):
        return False
    for dim in range(1, view.ndim):
        low += min(view.strides[dim], 0) * (view.shape[dim] - 1)
        high += max(view.strides[dim], 0) * (view.shape[dim] - 1)
    return low >= 0 and high <= whole.strides[0]


cdef Node rolled(Node root, tuple shifts):
    """Return an elementwise node, which waits for no buffer, rolled by a shift along each axis."""
    cdef Node leaf, node
    made = {}
    for leaf in arrays_of(root):
        own = shifts[len(shifts) - len(leaf.shape):]
        own = tuple([(a + b) % length for a, b, length in zip(own, leaf.shifts or (0,) * len(own), leaf.shape)])
        made[leaf] = node = readdressed(leaf, leaf.value)
        if any(own):
            node.shifts, node.traits = own, node.traits | ROLLED
    return rebuilt(root, root.shape, made)
