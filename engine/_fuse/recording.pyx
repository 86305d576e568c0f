"""Make the nodes of elementwise calls, copies, rolls, reductions and scans.

A `record_` function returns None, with nothing written, where the call must be made at once. Faulty calls are among
those, so their errors are NumPy's own.
"""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow

from engine._accelerate.route cimport is_plain_array
from engine._core.overlap cimport compact_copy, may_overlap_itself
from engine._fuse.addressing cimport keeps_rows, rebuilt, rolled, viewed
from engine._fuse.frames cimport count_dead, is_literal, is_needed, mode_in
from engine._fuse.graph cimport (
    ARRAY, ELEMENTWISE, FAILING, IN_STRIPS, LITERAL, MAX_INPUTS, MAX_OPS, PENDING, ROLLED, ROWS, SCALAR, VOLATILE,
    WAITING, array_node, computed_node, dtype_behind, is_exposed, is_integer, is_proxy, lazy_buffer, limits, new_handle,
    pending_node, product, rebind, scalar_node, shape_behind, shape_of, walk,
)
from engine._fuse.launching cimport count_stage
from engine._fuse.scheduler cimport bound_window, compute_one, is_worth_storing, reduce_now, write

import operator

import numpy as np

from engine._core import dtypes
from engine._core.meta_array import from_layout
from engine._fuse.rows import along_for
from engine._fuse.stages import cast_for, kernel_for

cnp.import_array()

cdef enum:
    # A node this light is computed again for each view or roll of it, rather than stored: three arrays and two ops.
    LIGHT_COST = 11
    COSTLY = 8  # from here on, a strip of a node is stored for its second use

cdef tuple ALL_ERRORS = ("divide", "over", "invalid")


cdef bint is_operand(Window window, value) except -1:
    """Return whether a value can be a node's input."""
    kind = type(value)
    if is_proxy(value):
        return (<Handle>value).buffer.window is window and not (<Handle>value).buffer.is_abandoned
    if kind is float or kind is int or kind is complex or kind is bool:
        return True
    if cnp.PyArray_CheckExact(value):
        return is_plain_array(value) or dtypes.has_casts(value.dtype)
    return cnp.PyArray_CheckScalar(value) and not cnp.PyArray_Check(value) and kind is value.dtype.type


cdef tuple shape_of_operand(value):
    if is_proxy(value):
        return shape_behind(<Handle>value)
    return shape_of(<cnp.ndarray>value) if cnp.PyArray_Check(value) else ()


cdef object kind_of(value):
    """Return an operand's dtype, or its type if it is a number that adapts to the others."""
    kind = type(value)
    if is_proxy(value):
        return dtype_behind(<Handle>value)
    return kind if kind is float or kind is int or kind is complex else np.dtype(bool) if kind is bool else value.dtype


cdef Node exposed_node(cnp.ndarray array):
    cdef Node node = array_node(array, None)
    if cnp.PyArray_NBYTES(array) <= limits.copied_bytes:
        node.value = compact_copy(array)
    else:
        node.traits = VOLATILE
    return node


cdef bint is_light(Node node) noexcept:
    return node.cost <= LIGHT_COST and node.ops <= 2


cdef bint is_temporary(Buffer buffer) except -1:
    count_dead(buffer.window)
    return not is_needed(buffer)


cdef Node view_of_lazy(Buffer buffer, cnp.ndarray view):
    """Return the node of a view of a lazy buffer, or None if the buffer had better be computed."""
    cdef Py_ssize_t size = cnp.PyArray_SIZE(view)
    if buffer.node.traits & IN_STRIPS:
        return pending_node(buffer, view) if keeps_rows(buffer, view) else None
    if buffer.node.kind != ELEMENTWISE or buffer.node.traits & (ROLLED | WAITING | FAILING):
        return None
    if not 1 < size <= buffer.size:
        return None
    # Views that share out the elements, such as an image's channels, compute each of them once.
    is_share = buffer.pushed + size <= buffer.size and 8 * size >= buffer.size
    if is_light(buffer.node) or (is_share and (2 * size <= buffer.size or is_temporary(buffer))):
        buffer.pushed += size
        return viewed(buffer, view)
    return None


cdef Node operand(Window window, value):
    cdef Node node
    cdef Buffer buffer
    kind = type(value)
    if kind is float or kind is int or kind is complex:
        node = scalar_node(value)
        node.traits = LITERAL * is_literal(window, value)
        return node
    if not is_proxy(value):
        return exposed_node(value) if cnp.PyArray_Check(value) else array_node(cnp.PyArray_FROM_O(value), None)
    buffer, view = (<Handle>value).buffer, (<Handle>value).view
    if buffer.node is not None:
        if view is None:
            return buffer.node if buffer.node.kind == ELEMENTWISE and not buffer.is_kept else pending_node(buffer, None)
        if (node := view_of_lazy(buffer, view)) is not None:
            return node
        compute_one(buffer, "for a view of it")
    if buffer.foreign is not None:
        return array_node(buffer.foreign, buffer)
    array = buffer.array if view is None else view
    return exposed_node(array) if is_exposed(buffer) else array_node(array, buffer)


cdef Buffer buffer_of(Window window, Node node):
    """Return the buffer whose contents an elementwise node is. One is made if it has none."""
    if not node.owner:
        node.strides = None
        return lazy_buffer(window, node)
    return <Buffer>node.owner


cdef Node kept(Window window, Node node):
    """Return a node that reads an elementwise one from memory, which may hold only a strip at a time."""
    if node.kind != ELEMENTWISE:
        return node
    cdef Buffer buffer = buffer_of(window, node)
    buffer.is_kept, node.traits = True, node.traits | IN_STRIPS
    return pending_node(buffer, None)


cdef Node conformed(Window window, Node node, tuple shape, Py_ssize_t size):
    """Return a node as an input for a result of this shape. One that would be computed repeatedly is stored."""
    if node.kind != ELEMENTWISE and node.kind != PENDING:
        return node
    if node.size == size and not node.traits & IN_STRIPS:
        return node
    cdef bint is_aligned = len(node.shape) == len(shape) and node.shape[:1] == shape[:1]
    if node.traits & IN_STRIPS and is_aligned:
        return node if node.size == size else kept(window, node)
    if node.traits & IN_STRIPS or node.size != size:
        compute_one(node.source if node.kind == PENDING else buffer_of(window, node), "before it is broadcast")
    return refreshed(node)


cdef Node refreshed(Node node):
    if node.kind == PENDING:
        count_stage([node])  # which turns it into an array if its buffer has been computed
    return node


cdef Node combined(Window window, KernelFields kernel, list inputs, tuple shape):
    """Return the node of a kernel on these inputs. Of those, the largest are stored until it fits a stage."""
    cdef Py_ssize_t size = product(shape)
    cdef Node node, each, largest
    operands = tuple([conformed(window, each, shape, size) for each in inputs])
    while True:
        node = computed_node(ELEMENTWISE, kernel, kernel.dtype, shape, operands)
        if node.ops > MAX_OPS or node.leaves > MAX_INPUTS:
            node.ops, node.leaves = count_stage([node])
        if node.ops <= MAX_OPS and node.leaves <= MAX_INPUTS:
            return node
        largest = max(operands, key=weight_of)
        if largest.ops == 0:
            return node  # an op with more inputs than that is a stage alone
        compute_one(largest.source if largest.kind == PENDING else buffer_of(window, largest), "as the stage is full")
        refreshed(largest)


def weight_of(Node node):
    return node.ops and node.ops + 4 * node.leaves


cdef Node cast(Window window, Node node, cnp.dtype dtype):
    """Return a new elementwise node with the values of another in this dtype, or None if the cast cannot wait."""
    cdef KernelFields kernel = cast_for(node.dtype, dtype, window.mode)
    if kernel is None:
        return None
    cdef Node made = combined(window, kernel, [node], node.shape)
    if kernel.is_copy:
        made.ops, made.cost = made.ops - (made.ops > 1), made.cost - 1
    return made


cdef Handle deferred(Window window, Node node):
    cdef Handle handle = new_handle(lazy_buffer(window, node), None)
    handle.is_scalar = not node.shape
    return handle


cdef tuple broadcast(tuple first, tuple second):
    """Return the broadcast of two shapes, or None if they do not fit."""
    if len(second) > len(first):
        first, second = second, first
    if not second or first is second or first == second:
        return first
    pairs = [*zip(first, (1,) * (len(first) - len(second)) + second)]
    if any([a != b and a != 1 and b != 1 for a, b in pairs]):
        return None
    return tuple([b if a == 1 else a for a, b in pairs])


cdef bint broadcasts_to(tuple shape, tuple target) except -1:
    return shape == target or broadcast(target, shape) == target


cdef tuple strides_of_result(KernelFields kernel, list inputs):
    """Return the strides of an eager call's result, or None if they are those of C order."""
    cdef Node node
    for node in inputs:
        if node.strides is not None:
            break
    else:
        return None
    metas = [node.value if node.kind == SCALAR else meta_of(node) for node in inputs]
    result = kernel.op(*metas, **dict(kernel.keywords))
    result = result[kernel.port] if kernel.outputs > 1 else result
    return None if result.strides == from_layout(result.shape, result.dtype).strides else result.strides


cdef object meta_of(Node node):
    return from_layout(node.shape, node.dtype, strides_of(node))


cdef tuple strides_of(Node node):
    is_array = node.kind == ARRAY and cnp.PyArray_Check(node.value)
    return node.value.strides if is_array and node.strides is None else node.strides


cdef bint takes_numbers(KernelFields kernel, tuple values) except -1:
    cdef int overflow = 0
    cdef double number
    for value in values:
        kind = type(value)
        if kind is float or kind is int:
            number = value if kind is float else PyLong_AsLongLongAndOverflow(value, &overflow)
            if not overflow and kernel.least <= number <= kernel.most:
                continue
        elif kind is not complex:
            continue
        return kernel.takes([value for value in values if type(value) in (int, float, complex)])
    return True


cdef bint prepare_target(Window window, target, tuple shape) except -1:
    """Return whether `store` can put values of this shape into a target, which is given memory if it needs some."""
    cdef Handle handle
    if not is_proxy(target):
        array = target
        if window.is_described or not is_plain_array(array):
            return False
    else:
        handle = <Handle>target
        if handle.is_scalar or not is_operand(window, handle):
            return False
        if is_replaceable(handle, shape) or window.is_described:
            return is_replaceable(handle, shape)
        compute_one(handle.buffer, "before a write to it")
        array = handle.buffer.array if handle.view is None else handle.view
    return array.ndim > 0 and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>array) and not may_overlap_itself(<cnp.ndarray>array)


cdef bint is_replaceable(Handle handle, tuple shape) except -1:
    """Return whether a write of this shape can give a proxy a new buffer, as nothing else sees its old one."""
    cdef Buffer buffer = handle.buffer
    if handle.view is not None or shape != buffer.shape:
        return False
    return buffer.window.is_described or (buffer.node is not None and buffer.proxies == 1)


cdef int store(Window window, target, Node node) except -1:
    """Write a new elementwise node of the target's dtype into a prepared target."""
    cdef Handle handle
    if node.traits & FAILING:  # a refused write must have changed nothing
        compute_one(buffer_of(window, node), "as an op may refuse a value")
        node = cast(window, node, node.dtype)
    if is_proxy(target):
        handle = <Handle>target
        if is_replaceable(handle, node.shape):
            if handle.buffer.is_argument and window.is_described:
                window.observer.note_effect()
            node.strides = handle.buffer.strides
            return rebind(handle, lazy_buffer(window, node))
        compute_one(handle.buffer, "before a write to it")
        target = handle.buffer.array if handle.view is None else handle.view
    if node.shape != shape_of(<cnp.ndarray>target):
        shape = shape_of(<cnp.ndarray>target)
        node = combined(window, cast_for(node.dtype, node.dtype, window.mode), [node], shape)
    return write(window, <cnp.ndarray>target, node)


cdef tuple kinds_of(Window window, tuple values):
    """Return the dtypes of a call's operands, with the types of numbers that adapt, or None if one is no operand."""
    cdef list kinds = []
    for value in values:
        if not is_operand(window, value):
            return None
        kinds.append(kind_of(value))
    return tuple(kinds)


cdef object record_elementwise(Window window, op, tuple values, tuple keywords, out, bint is_quiet):
    """Record `op(*values, **keywords, out=out)`, where `out` is an array or None. A quiet call never warns."""
    mode, kinds = mode_in(window), kinds_of(window, values)
    if mode is None or kinds is None:
        return None
    kernel = kernel_for(op, kinds, keywords, ALL_ERRORS if is_quiet else mode, 0)
    return None if kernel is None else record_kernel(window, kernel, values, out)


cdef bint takes_output(Window window, KernelFields kernel, tuple shape, out) except -1:
    if not (is_proxy(out) or cnp.PyArray_CheckExact(out)):
        return False
    if kernel.outputs > 1 or not broadcasts_to(shape, shape_of_operand(out)):
        return False
    dtype = kind_of(out)
    if kernel.dtype is not dtype:
        casting = dict(kernel.keywords).get("casting", "same_kind")
        if not np.can_cast(kernel.dtype, dtype, casting) or cast_for(kernel.dtype, dtype, window.mode) is None:
            return False
    return prepare_target(window, out, shape)


cdef object record_kernel(Window window, KernelFields kernel, tuple values, out):
    """Record a kernel for the present mode, on operands of its dtypes."""
    cdef Node node
    cdef tuple shape = ()
    for value in values:
        if (shape := broadcast(shape, shape_of_operand(value))) is None:
            return None
    cdef Py_ssize_t size = product(shape)
    if not size or (size if out is None else product(shape_of_operand(out))) < window.min_size:
        return None
    if not (shape or window.is_described) or not takes_numbers(kernel, values):
        return None
    last = values[len(values) - 1]
    cdef bint may_fail = kernel.can_fail or kernel.is_guarded and not (type(last) is int and kernel.accepts(last))
    if out is not None and (may_fail or not takes_output(window, kernel, shape, out)):
        return None
    bound_window(window)
    window.small_uses = 0
    inputs = [operand(window, value) for value in values]
    if window.observer is not None:
        window.observer.note_op(kernel.op)
    node = combined(window, kernel, inputs, shape)
    if out is not None:
        store(window, out, node if kernel.dtype == kind_of(out) else cast(window, node, kind_of(out)))
        return out
    results = []
    for port in range(kernel.outputs):
        if port:
            kernel = kernel_for(kernel.op, kernel.kinds, kernel.keywords, kernel.ignored, port)
            node = combined(window, kernel, inputs, shape)
        node.strides, node.traits = strides_of_result(kernel, inputs), node.traits | (FAILING | VOLATILE) * may_fail
        results.append(deferred(window, node))
    return results[0] if len(results) == 1 else tuple(results)


cdef object record_copy(Window window, value, cnp.dtype dtype, bint in_c_order):
    """Record `value.astype(dtype)`, in C order or in that of the value."""
    if mode_in(window) is None or not is_operand(window, value) or not product(shape_of_operand(value)):
        return None
    if cast_for(value.dtype, dtype, window.mode) is None:
        return None
    bound_window(window)
    cdef Node source = operand(window, value)
    strides = None
    if not in_c_order and (source.strides is not None or 0 in (strides_of(source) or ())):
        if 0 in strides_of(source):  # NumPy puts a broadcast axis innermost
            return None
        strides = strides_of_result(cast_for(source.dtype, dtype, ()), [source])
    cdef Node node = cast(window, source, dtype)
    node.strides = strides
    return deferred(window, node)


cdef tuple shifts_by_axis(tuple shape, shift, axis):
    """Return the shift of `np.roll` along each axis, or None for arguments that only NumPy shall judge."""
    cdef list shifts = [0] * len(shape)
    if axis is None and len(shape) != 1:
        return None
    amounts, axes = [each if type(each) in (tuple, list) else (each,) for each in (shift, 0 if axis is None else axis)]
    if len(amounts) != len(axes) and 1 not in (len(amounts), len(axes)) or not (amounts and axes):
        return None
    for place in range(max(len(amounts), len(axes))):
        amount, number = amounts[place % len(amounts)], axes[place % len(axes)]
        if not (is_integer(amount) and type(number) is int and -len(shape) <= number < len(shape)):
            return None
        shifts[number % len(shape)] += operator.index(amount)
    return tuple(shifts)


cdef object record_roll(Window window, value, shift, axis):
    if window.is_described or mode_in(window) is None or not is_operand(window, value):
        return None
    shape = shape_of_operand(value)
    if product(shape) < max(window.min_size, 2) or (shifts := shifts_by_axis(shape, shift, axis)) is None:
        return None
    bound_window(window)
    cdef Node node = operand(window, value)
    if node.strides is not None or 0 in (strides_of(node) or ()):
        return None
    if node.kind == PENDING:
        compute_one(node.source, "for a roll of it")
    elif node.kind == ELEMENTWISE and (node.traits & (WAITING | FAILING) or not (
        is_light(node) or not node.owner or is_temporary(<Buffer>node.owner)
    )):
        compute_one(buffer_of(window, node), "for a roll of it")
    return deferred(window, rolled(cast(window, refreshed(node), node.dtype), shifts))


cdef object record_along(Window window, op, twin, tuple args, dict kwargs):
    """Record a reduction or a scan of `args[0]`. One that keeps the rows of a large array apart is deferred."""
    value = args[0]
    mode = mode_in(window)
    if mode is None or (mode and window.is_mixed) or not is_operand(window, value):
        return None
    cdef tuple shape = shape_of_operand(value)
    cdef Py_ssize_t size = product(shape)
    if not shape or size < max(window.min_size, 1) or not all([is_option(x) for x in (*args[1:], *kwargs.values())]):
        return None
    along = along_for(op, twin, value.dtype, len(shape), *args[1:], **kwargs)
    if along is None:
        return None
    cdef bint waits = not (mode or window.is_described or along.can_fail or 0 in along.axes) and shape[0] > 1
    waits = waits and size * value.dtype.itemsize >= 2 * limits.strip_bytes
    cdef bint is_lazy = is_proxy(value) and (<Handle>value).buffer.node is not None
    if waits and is_proxy(value) and not is_lazy and not (<Handle>value).buffer.is_argument:
        waits = not is_temporary((<Handle>value).buffer)  # which would be kept alive for it
    if not (waits or (along.is_fused and is_lazy) or (window.is_described and not along.is_scan)):
        return None
    bound_window(window)
    cdef Node node = operand(window, value)
    if node.strides is not None or (node.kind == PENDING and not node.traits & IN_STRIPS):
        return None
    if window.observer is not None:
        window.observer.note_reduction()
    if waits and not node.traits & FAILING:
        node = with_costly_parts_kept(window, node)
        node = kept(window, node) if not along.is_fused or node.traits & ROLLED else node
        return deferred(window, computed_node(ROWS, along, along.dtype, along.shape_for(shape), (node,)))
    if node.kind == PENDING or node.traits & ROLLED or along.is_scan:
        return None
    if node.kind == ELEMENTWISE and (not along.is_fused or (
        node.owner != NULL and is_worth_storing(<Buffer>node.owner) and not is_temporary(<Buffer>node.owner)
    )):
        compute_one(buffer_of(window, node), f"for {along.label}")
    return None if node.kind == ARRAY and not window.is_described else reduce_now(window, node, along)


cdef bint is_option(value) except -1:
    if type(value) is tuple:
        return all([type(each) is int for each in <tuple>value])
    return value is None or type(value) is bool or is_integer(value)


cdef Node with_costly_parts_kept(Window window, Node root):
    """Return a node like `root` that reads from memory its costly parts which the program will use again."""
    cdef Node node
    cdef list costly = [
        node for node in walk([root], False)
        if node.kind == ELEMENTWISE and node.owner != NULL and node.cost >= COSTLY and node.shape == root.shape
        and is_worth_storing(<Buffer>node.owner)
    ]
    if costly:
        count_dead(window)
    made = {}
    for node in reversed(costly):
        if is_needed(<Buffer>node.owner) and not any([node in walk([outer], False) for outer in made]):
            made[node] = kept(window, node)
    return rebuilt(root, root.shape, made) if made else root
