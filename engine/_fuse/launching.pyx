"""Turn nodes into calls of compiled stages, and make those calls on parts of their arrays.

A roll is addressing: the iteration is cut into boxes within which no operand wraps around. Launches that depend on
each other row by row take turns on strips of rows, so that what one writes is in the cache when the next reads it.
"""

cimport cython
cimport numpy as cnp

from engine._core.allocator cimport new_array, new_like
from engine._core.overlap cimport is_same_view
from engine._fuse.graph cimport (
    ELEMENTWISE, LITERAL, PENDING, SCALAR, WHOLE, limits, shape_of, view_at, walk,
)
from engine._parallel.pool cimport thread_count

import itertools
import math

import numpy as np

from engine._core.registry import ops
from engine._fuse.stages import compiled_for

cnp.import_array()

cdef enum:
    MAX_BOXES = 64
    MAX_STRIPS = 16  # so that the strips of a huge array have work for many threads


@cython.final
cdef class Launch:
    """Hold one call: a stage, or an op of rows.py with the stage that feeds it."""


@cython.final
cdef class Strips:
    """Hold how launches are cut along one axis. For a reduction only shapes decide, and no thread count."""


cdef bint is_same_input(Node a, Node b) except -1:
    if a.kind != b.kind or a.traits != b.traits or a.dtype is not b.dtype or a.shifts != b.shifts:
        return False
    if a.value is b.value:
        return a.kind != PENDING or a.source is b.source
    return cnp.PyArray_Check(a.value) and cnp.PyArray_Check(b.value) and is_same_view(a.value, b.value)


cdef list number_nodes(list roots):
    """Return one node for each place of the structure. Equal inputs share a place."""
    cdef list entries = [], inputs = []
    cdef Node node, other
    for node in walk(roots, False):
        node.place = len(entries)
        if node.kind != ELEMENTWISE and not node.traits & LITERAL:
            # A number is an input for each dtype that it is rounded to, and equal ones may differ in the next call.
            for other in inputs if node.kind != SCALAR else ():
                if is_same_input(node, other):
                    node.place = other.place
                    break
            else:
                inputs.append(node)
        if node.place == len(entries):
            entries.append(node)
    return entries


cdef tuple count_stage(list roots):
    """Return how many ops and inputs a stage for these nodes has. The ops include those of the launches before it."""
    cdef int calls = 0, inputs = 0
    cdef Node node
    for node in number_nodes(roots):
        calls += 1 if node.kind == ELEMENTWISE else node.ops
        inputs += node.kind != ELEMENTWISE and not node.traits & LITERAL
    return calls, inputs


cdef Launch plan_launch(Window window, list roots, row_op, tuple shape):
    """Return the launch that computes elementwise nodes, or that applies `row_op` to `roots`."""
    cdef Launch launch = Launch.__new__(Launch)
    cdef Node node, each
    launch.row_op, launch.shape, launch.outputs = row_op, shape, []
    launch.entries = number_nodes(roots)
    if (<Node>roots[0]).kind != ELEMENTWISE:
        launch.leaves = roots
        return launch
    structure = []
    for node in launch.entries:
        if node.kind == ELEMENTWISE:
            structure.append((node.value, *[each.place for each in node.inputs]))
        else:
            structure.append((node.dtype, node.value) if node.traits & LITERAL else node.dtype)
            launch.is_rolled |= node.shifts is not None
    structure.append(tuple([node.place for node in roots]))
    launch.compiled = compiled_for(window.name, tuple(structure), row_op is not None)
    launch.leaves = [launch.entries[place] for place in launch.compiled.order]
    if launch.is_rolled and math.prod([len(cuts) - 1 for cuts in cuts_of(launch, 0, 0, shape[0])]) > MAX_BOXES:
        launch.is_rolled = False
        for node in walk(roots, False):
            if node.shifts is not None:
                node.value, node.shifts = np.roll(node.value, node.shifts, tuple(range(len(node.shifts)))), None
    return launch


cdef list cuts_of(Launch launch, int axis, Py_ssize_t start, Py_ssize_t stop):
    """Return, for each axis, the bounds of the boxes of a strip."""
    cdef list cuts = [{0, length} for length in launch.shape]
    cdef Node node
    cuts[axis] = {start, stop}
    for node in launch.leaves:
        for dim, shift in enumerate(node.shifts or (), len(cuts) - len(node.shape)):
            if dim != axis or start < shift < stop:
                cuts[dim].add(shift)
    return cuts


cdef Strips plan_strips(int axis, Py_ssize_t length, Py_ssize_t nbytes, Py_ssize_t min_rows, bint has_row_ops):
    """Return strips of at least `min_rows` of `length` rows, for arrays of up to `nbytes`. With 0 there is one."""
    cdef Strips strips = Strips.__new__(Strips)
    cdef Py_ssize_t count = min(nbytes // limits.strip_bytes, <Py_ssize_t>MAX_STRIPS)
    if not has_row_ops:  # no bits depend on the cut. An array that the caches hold is best left with the same threads.
        count = nbytes // (limits.strip_bytes // 4 * thread_count()) if count > 2 else 1
    strips.axis, strips.length, strips.scratch, strips.scratch_by_buffer = axis, length, [], {}
    strips.rows = length if count < 2 else min(max((length + count - 1) // count, min_rows), length)
    return strips


cdef cnp.ndarray new_scratch(Strips strips, cnp.ndarray model, tuple shape, cnp.dtype dtype):
    """Return an array for one strip of `model`, in its order, or else for one of an array of this shape in C order."""
    cdef Py_ssize_t extents[64]
    cdef Py_ssize_t dim, size = dtype.itemsize
    if model is not None:
        scratch = new_like(rows_of(model, strips.axis, 0, strips.rows), cnp.NPY_KEEPORDER, dtype)
    else:
        for dim in range(len(shape)):
            extents[dim] = strips.rows if dim == strips.axis else shape[dim]
            size *= extents[dim]
        scratch = new_array(dtype, len(shape), extents, NULL, size)
    strips.scratch.append(scratch)
    return scratch


cdef cnp.ndarray rows_of(cnp.ndarray array, int axis, Py_ssize_t start, Py_ssize_t stop):
    cdef Py_ssize_t shape[64]
    cdef int dim
    for dim in range(array.ndim):
        shape[dim] = stop - start if dim == axis else array.shape[dim]
    cdef char* data = array.data + start * array.strides[axis]
    return view_at(array, data, array.ndim, shape, <Py_ssize_t*>array.strides, array)


cdef Py_ssize_t origin_of(Strips strips, array, Py_ssize_t start) noexcept:
    """Return the row that stands first in an array: the strip's own first, if the array is scratch memory."""
    for each in strips.scratch:
        if each is array:
            return start
    return 0


cdef object part_of(Strips strips, value, tuple shifts, tuple box, Py_ssize_t start):
    """Return the part of an operand that a box reads or writes."""
    cdef Py_ssize_t shape[64]
    cdef Py_ssize_t low, high, origin
    cdef int dim, axis
    if not cnp.PyArray_Check(value):
        return value
    cdef cnp.ndarray array = <cnp.ndarray>value
    cdef char* data = array.data
    for dim in range(array.ndim):
        axis, shape[dim] = dim + len(box) - array.ndim, 1
        if array.shape[dim] > 1:
            low, high = box[axis]
            origin = origin_of(strips, value, start) if axis == strips.axis else 0
            origin += 0 if shifts is None else <Py_ssize_t>shifts[dim]
            shape[dim] = high - low
            data += (low - origin + (array.shape[dim] if low < origin else 0)) * array.strides[dim]
    return view_at(array, data, array.ndim, shape, <Py_ssize_t*>array.strides, array)


cdef object value_of(Strips strips, Node node):
    if node.kind != PENDING or node.value is not None:
        return node.value
    return strips.scratch_by_buffer.get(node.source, node.source.array)


cdef object call_once(Window window, Launch launch):
    """Make a call on whole arrays, which has no PENDING or rolled input, and return the results that it allocates."""
    inputs = [(<Node>node).value for node in launch.leaves]
    if window.is_described:
        return window.observer.run(launch.compiled, launch.row_op, inputs)
    return launch.row_op(launch.compiled, inputs, None)


cdef int run_part(Strips strips, Launch launch, Py_ssize_t start, Py_ssize_t stop) except -1:
    cdef Node node
    cdef list values = [value_of(strips, node) for node in launch.leaves], outputs = launch.outputs
    cdef bint is_whole = stop - start == strips.length
    if is_whole and not launch.is_rolled:
        return call_on(strips, launch, values, outputs)
    for box in itertools.product(*[itertools.pairwise(sorted(x)) for x in cuts_of(launch, strips.axis, start, stop)]):
        inputs = [
            value if node.traits & WHOLE else part_of(strips, value, node.shifts, box, start)
            for node, value in zip(launch.leaves, values)
        ]
        if launch.row_op is None:
            call_on(strips, launch, inputs, [part_of(strips, out, None, box, start) for out in outputs])
        else:
            origin = origin_of(strips, outputs[0], start)
            out = rows_of(outputs[0], 0, start - origin, stop - origin)
            call_on(strips, launch, inputs, [out])
    return 0


cdef int call_on(Strips strips, Launch launch, list inputs, list outputs) except -1:
    try:
        if launch.row_op is None:
            launch.compiled.function(*inputs, out=tuple(outputs))
        else:
            launch.row_op(launch.compiled, inputs, outputs[0])
    except Warning as warning:  # a stage warns once it has written its results, and the other parts must follow
        if launch.row_op is not None:
            with np.errstate(all="ignore"):
                launch.row_op(launch.compiled, inputs, outputs[0])
        strips.warning = strips.warning or warning
    return 0


cdef int run_strips(Strips strips, list launches, cnp.ndarray delayed, bint wraps) except -1:
    """Run the launches on each strip in turn.

    The last one reads rows of its first output, `delayed`, that lie in the strips beside its own. So each strip goes
    to scratch memory, and into place once the next has been computed. With `wraps`, the last strip reads the first.
    """
    cdef Launch launch, last = launches[len(launches) - 1]
    cdef Py_ssize_t start = 0, stop
    cdef list waiting = [], spare = []
    while True:
        stop = min(start + strips.rows, strips.length)
        if delayed is not None:
            last.outputs[0] = spare.pop() if spare else new_scratch(strips, delayed, shape_of(delayed), delayed.descr)
            waiting.append((last.outputs[0], start, stop))
        for launch in launches:
            run_part(strips, launch, start, stop)
        if len(waiting) > 1 + wraps:
            spare.append(put_in_place(strips, waiting.pop(wraps), delayed))
        if stop == strips.length:
            break
        start = stop
    for each in waiting:
        put_in_place(strips, each, delayed)
    return 0


cdef object put_in_place(Strips strips, tuple waiting, cnp.ndarray target):
    scratch, start, stop = waiting
    ops._copyto(rows_of(scratch, strips.axis, 0, stop - start), out=rows_of(target, strips.axis, start, stop))
    return scratch
