"""Record assignments, and reading and writing by a mask or an array of indices.

`y[mask] = f(x[mask])` becomes `y[...] = where(mask, f(x), y)`. The elements outside the mask must raise no
floating-point error, so each op that can raise one gets NaN for them.
"""

cimport numpy as cnp

from engine._fuse.frames cimport mode_in
from engine._fuse.graph cimport (
    ELEMENTWISE, PENDING, ROWS, SCALAR, SELECTION, VOLATILE, WAITING, WHOLE, Handle, Node, array_node,
    computed_node, is_proxy, limits, product, walk,
)
from engine._fuse.recording cimport (
    broadcasts_to, cast, combined, deferred, is_operand, operand, prepare_target, shape_of_operand, store,
)
from engine._fuse.scheduler cimport bound_window, compute_one

import numpy as np

from engine._core.registry import ops
from engine._fuse.codegen import complexes, kernels
from engine._fuse.rows import GATHER
from engine._fuse.stages import cast_for, kernel_for

cnp.import_array()

cdef enum:
    SPARSEST = 8  # with fewer than one element in so many selected, computing all of them costs more than it saves

cdef object ONE_TRUE = np.ones(1, bool)
# These give NaN for NaN, so their results need no mask before the next op.
cdef frozenset KEEP_NAN = frozenset("add subtract multiply divide negative square sqrt __multiply __square".split())
# These raise no floating-point error for any integers.
cdef frozenset QUIET = frozenset("""add subtract multiply negative square absolute minimum maximum where equal not_equal
    less less_equal greater greater_equal invert bitwise_and bitwise_or bitwise_xor logical_and logical_or""".split())


cdef Node stored_operand(Window window, value):
    """Return the node of an array in memory that cannot change unseen, or None."""
    if is_proxy(value):
        compute_one((<Handle>value).buffer, "for indexing")
    cdef Node node = operand(window, value)
    return None if node.traits & VOLATILE else node


cdef bint is_mask_for(Window window, mask, array) except -1:
    if not (is_proxy(mask) or cnp.PyArray_CheckExact(mask)) or not is_operand(window, mask) or mask.dtype.kind != "b":
        return False
    shape = shape_of_operand(array)
    return shape_of_operand(mask) == shape and len(shape) > 0 and product(shape) >= max(window.min_size, 1)


cdef object record_read(Window window, array, index):
    """Record `array[index]` for a mask or for integers in a proxy."""
    cdef Node values, chosen
    if window.is_described or not (is_proxy(index) and is_operand(window, index) and is_operand(window, array)):
        return None
    if mode_in(window) is None or not shape_of_operand(array):
        return None
    cdef bint is_mask = is_mask_for(window, index, array)
    if is_mask and array.dtype.kind == "c" and not kernels.multiplies_complex():
        return None  # computing on all the elements would be slower
    shape = shape_of_operand(index) + shape_of_operand(array)[1:]
    if not is_mask and (index.dtype.kind != "i" or not shape_of_operand(index) or (
        product(shape) * array.dtype.itemsize < 2 * limits.strip_bytes
    )):
        return None
    bound_window(window)
    chosen, values = stored_operand(window, index), stored_operand(window, array)
    if chosen is None or values is None:
        return None
    if is_mask:
        count = int(ops.sum(chosen.value))
        if count * SPARSEST < chosen.size:
            return None
        return deferred(window, computed_node(SELECTION, None, values.dtype, (count,), (values, chosen)))
    if chosen.strides is not None or values.strides is not None:
        return None
    least, most = ops.aminmax(chosen.value)
    if least < -values.shape[0] or most >= values.shape[0]:
        return None
    values.traits |= WHOLE
    return deferred(window, computed_node(ROWS, GATHER, values.dtype, shape, (chosen, values)))


cdef bint record_assignment(Window window, target, value) except -1:
    """Record `target[...] = value` for a proxy's value, and return whether that has been done."""
    mode = mode_in(window)
    if mode is None or not (is_proxy(value) and is_operand(window, value)) or (<Handle>value).buffer.node is None:
        return False
    shape = shape_of_operand(value)
    if not broadcasts_to(shape, shape_of_operand(target)) or cast_for(value.dtype, target.dtype, mode) is None:
        return False
    if product(shape_of_operand(target)) < max(window.min_size, 1) or not prepare_target(window, target, shape):
        return False
    store(window, target, cast(window, operand(window, value), target.dtype))
    return True


cdef Node chosen(Window window, Node mask, Node inside, Node outside):
    kernel = kernel_for(ops.where, (mask.dtype, inside.dtype, outside.dtype), (), window.mode, 0)
    return combined(window, kernel, [mask, inside, outside], mask.shape)


cdef bint is_spreadable(Node node, Node mask) except -1:
    """Return whether a node of selected elements has a counterpart for all the elements."""
    cdef Node selection, other
    if node.kind == PENDING:
        selection = node.source.node
        if selection.kind != SELECTION or node.value is not None:
            return False
        other = selection.inputs[1]
        return other.value is mask.value or ops.array_equal(other.value, mask.value)
    if node.kind != ELEMENTWISE:
        return node.kind == SCALAR or not node.shape
    kinds = {other.dtype.kind for other in node.inputs if other.shape}
    if node.value.op._spec.short_name in QUIET and kinds.isdisjoint("fc") and node.dtype.kind not in "fc":
        return True
    if node.dtype.kind == "c":  # it pays only in a generated loop
        name = node.value.op._spec.name
        is_cheap = name in complexes.FORMULAS or name in complexes.PRODUCTS
        return is_cheap and kinds <= {"f", "c"} and kernels.multiplies_complex()
    return kinds <= {"f"} and node.dtype.kind in "fb" and not (node.value.can_fail or node.value.is_guarded)


cdef Node spread(Window window, Node root, Node mask):
    """Return a node that has the values of `root` at the true places of the mask, or None if there is none."""
    cdef Node node, each, other
    cdef list nodes = walk([root], False)
    if not all([is_spreadable(node, mask) for node in nodes]):
        return None
    made, blank = {}, {}  # the second has the nodes that are NaN outside the mask
    for node in nodes:
        if node.kind != ELEMENTWISE:
            made[node] = node.source.node.inputs[0] if node.kind == PENDING else node
            continue
        keeps_nan = node.value.op._spec.short_name in KEEP_NAN
        for each in node.inputs:
            is_enough = keeps_nan and any([other in blank and other.dtype == node.dtype for other in node.inputs])
            if each.shape and each.dtype.kind in "fc" and each not in blank and not is_enough:
                nan = np.array(complex(np.nan, np.nan) if each.dtype.kind == "c" else np.nan, each.dtype)
                blank[each] = chosen(window, mask, made[each], array_node(nan, None))
        inputs = [blank.get(each) or made[each] for each in node.inputs]
        made[node] = combined(window, node.value, inputs, mask.shape)
        # A real NaN leaves the imaginary part of a sum as it is.
        if keeps_nan and any([each in blank and each.dtype.kind == node.dtype.kind for each in node.inputs]):
            blank[node] = made[node]
    return made[root]


cdef bint record_masked_write(Window window, target, mask, value) except -1:
    """Record `target[mask] = value` for a number or for work on selected elements, and return whether it is done."""
    cdef Node condition, inside
    mode = mode_in(window)
    if mode is None or window.is_described or not (is_operand(window, target) and is_mask_for(window, mask, target)):
        return False
    if not is_operand(window, value) or cast_for(target.dtype, target.dtype, mode) is None:
        return False
    shape = shape_of_operand(target)
    if not (is_proxy(value) or cnp.PyArray_Check(value)):
        if not any([is_proxy(each) and (<Handle>each).buffer.node is not None for each in (target, mask)]):
            return False
        if not prepare_target(window, target, shape):
            return False
        number = np.empty(1, target.dtype)
        number[ONE_TRUE] = value
        condition, inside = operand(window, mask), array_node(number.reshape(()), None)
    else:
        if not is_proxy(value) or (<Handle>value).buffer.node is None or (<Handle>value).view is not None:
            return False
        inside = operand(window, value)
        if not inside.traits & WAITING or len(inside.shape) != 1 or cast_for(value.dtype, target.dtype, mode) is None:
            return False
        if not prepare_target(window, target, shape) or (condition := stored_operand(window, mask)) is None:
            return False
        inside = operand(window, value)
        inside = inside if inside.dtype == target.dtype else cast(window, inside, target.dtype)
        if (inside := spread(window, inside, condition)) is None:
            return False
    store(window, target, chosen(window, condition, inside, operand(window, target)))
    return True
