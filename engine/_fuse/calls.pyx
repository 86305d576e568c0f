"""Decide what becomes of a call that the recorder gets: it is recorded, makes a view, or runs at once.

A `site` of None says that the caller is not the user's code, or is another thread. It then gets plain results.
"""

cimport numpy as cnp
from cpython.sequence cimport PySequence_Fast_ITEMS

from engine._accelerate.route cimport Call, is_plain_array
from engine._core cimport substitution
from engine._core.overlap cimport is_same_view
from engine._core.references cimport is_owned_by_stack
from engine._fuse.frames cimport mode_in, note_operands
from engine._fuse.graph cimport (
    FAILING, VOLATILE, Buffer, Handle, dtype_behind, is_integer, is_proxy, memory_of, product, this_thread,
)
from engine._fuse.lending cimport adopt, call_now, is_fresh, is_large, taken, viewed_by
from engine._fuse.recording cimport (
    is_operand, kinds_of, record_along, record_copy, record_elementwise, record_kernel, record_roll, shape_of_operand,
)
from engine._fuse.scheduler cimport compute_one
from engine._fuse.selections cimport record_assignment, record_masked_write, record_read

import operator

import numpy as np

from engine._core.meta_array import from_layout
from engine._core.registry import ops
from engine._core.substitution import HandOver
from engine._fuse import bytecode
from engine._fuse.stages import MAX_KERNELS, kernel_for

cnp.import_array()

# NumPy's functions and methods that give views of their first argument, or else read no values.
VIEWS = frozenset([
    *[getattr(np, name) for name in """transpose swapaxes moveaxis expand_dims squeeze flip fliplr flipud reshape ravel
        broadcast_to real split array_split hsplit vsplit matrix_transpose atleast_1d atleast_2d""".split()],
    *[getattr(np.ndarray, name) for name in "transpose swapaxes squeeze reshape ravel".split()],
])
cdef frozenset CONVERSIONS = frozenset([np.asarray, np.asanyarray])
cdef frozenset VALUE_FREE = frozenset([
    np.shape, np.ndim, np.size, np.result_type, np.iscomplexobj, np.isrealobj, np.can_cast, np.common_type,
])
LIKE = frozenset([np.zeros_like, np.ones_like, np.empty_like, np.full_like])
cdef frozenset WRITING_METHODS = frozenset([np.ndarray.sort, np.ndarray.fill])
cdef frozenset STAGE_KEYWORDS = frozenset(["dtype", "signature", "casting"])
cdef str EXPOSED = "as it reads an array that may change unseen"
cdef object ASTYPE = np.ndarray.astype, COPY = np.ndarray.copy, ROLL = np.roll
cdef dict kernels = {}, NO_KEYWORDS = {}


cdef tuple gather(Window window, site, PyObject** args, Py_ssize_t count, bint is_direct):
    """Return a call's arguments. If the user's own instruction makes it, a large temporary array gets a proxy."""
    cdef Py_ssize_t index
    cdef list values = []
    if site is not None and not window.composites:
        note_operands(window, args, count if is_direct else 0)
    for index in range(count):
        is_temporary = is_direct and is_plain_array(<object>args[index]) and is_fresh(args[index])
        if is_temporary and is_owned_by_stack(args[index]) and is_large(window, <cnp.ndarray>args[index]):
            values.append(adopt(window, <object>args[index]))
        else:
            values.append(<object>args[index])
    return tuple(values)


cdef object finished(Window window, site, result):
    """End a call of the user's. What reads an exposed array is computed, unless the next call is the recorder's too."""
    cdef Buffer buffer
    if site is None or window.composites:
        return result
    cdef bint feeds = site.feeds
    for value in result if type(result) is tuple else (result,):
        buffer = (<Handle>value).buffer if is_proxy(value) else None
        if buffer is None or buffer.node is None:
            continue
        if buffer.uses == 0 and site.is_passed:  # its first use is no reason to store it
            buffer.uses = -1
        if buffer.node.traits & VOLATILE and not feeds:
            with window.lock:
                compute_one(buffer, "as it may fail" if buffer.node.traits & FAILING else EXPOSED)
    return result


cdef void forget_operands(Window window, site) noexcept:
    if site is not None and not window.composites:
        note_operands(window, NULL, 0)


cdef object example_of(kind):
    """Return a number of this type or an empty array of this dtype, from which a Route tells what its op takes."""
    return kind(1) if isinstance(kind, type) else np.empty(0, kind)


cdef object run_of(Route route, tuple args, dict kwargs):
    """Return what the Route would call in NumPy's place, or None."""
    cdef Call call
    values = tuple([example_of(dtype_behind(<Handle>x)) if is_proxy(x) else x for x in (*args, *kwargs.values())])
    names = tuple(kwargs)
    call.args, call.given, call.size = PySequence_Fast_ITEMS(values), len(args), 0
    call.names = <PyObject*>names if names else <PyObject*>NULL
    return route.run_for(&call)


cdef object record_numpy_call(Window window, site, function, Route route, tuple args, dict kwargs):
    """Return the recorded result of one of NumPy's functions or methods, or None."""
    if site is None or not args:
        return None
    if function is ROLL:
        given = dict(zip(("a", "shift", "axis"), args), **kwargs)
        if len(given) != len(args) + len(kwargs) or not {"a", "shift"} <= {*given} <= {"a", "shift", "axis"}:
            return None
        with window.lock:
            return record_roll(window, args[0], given["shift"], given.get("axis"))
    if function is ASTYPE or function is COPY:
        return record_conversion(window, function, args, kwargs)
    if route is None or not route.has_op():
        return None
    if route.has_loop and not (kwargs or route.is_scipy_s) and (kernel := kernel_of(window, route, args)) is not None:
        count = len(kernel.kinds)
        with window.lock:
            return record_kernel(window, kernel, args[:count], args[count] if len(args) > count else None)
    spec = route.op._spec
    if not (route.is_elementwise or "reducer" in spec.functions) or (run := run_of(route, args, kwargs)) is None:
        return None
    with window.lock:
        if not route.is_elementwise:
            result = record_along(window, route.op, function, args, kwargs)
            return result if result is None or is_proxy(result) else as_result(window, result, args)
        return through_rule(window, run, args, kwargs)


cdef object kernel_of(Window window, Route route, tuple args):
    """Return the Kernel of a call with just its inputs, and perhaps an array after them, if its op has no rule."""
    mode, kinds = mode_in(window), kinds_of(window, args)
    if mode is None or kinds is None:
        return None
    key = route, mode, kinds
    kernel = kernels.get(key, kernels)
    if kernel is kernels:
        count, kernel = route.op.nin, None
        has_out = len(args) == count + 1 and isinstance(kinds[count], np.dtype)
        examples = tuple([example_of(kind) for kind in kinds])
        if (len(args) == count or has_out) and run_of(route, examples, NO_KEYWORDS) is route.op:
            kernel = kernel_for(route.op, kinds[:count], (), mode, 0)
        if len(kernels) >= MAX_KERNELS:
            kernels.clear()
        kernels[key] = kernel
    return kernel


cdef object as_result(Window window, result, tuple args):
    return taken(window, [result], [*args[:1]], [None]) if not cnp.PyArray_Check(result) else result


cdef object record_conversion(Window window, function, tuple args, dict kwargs):
    """Record `array.copy()` of a lazy array, or `array.astype(dtype)`."""
    array = args[0]
    if not is_operand(window, array) or not (shape := shape_of_operand(array)) or product(shape) < window.min_size:
        return None
    if function is COPY:
        is_lazy = is_proxy(array) and ((<Handle>array).buffer.node is not None or window.is_described)
        if len(args) > 1 or kwargs or not is_lazy:
            return None
        dtype = array.dtype
    elif len(args) + ("dtype" in kwargs) != 2 or not {*kwargs} <= {"dtype", "copy"}:
        return None
    elif type(kwargs.get("copy", True)) is not bool:
        return None
    else:
        dtype = np.dtype(kwargs["dtype"] if len(args) == 1 else args[1])
        if not is_plain_array(np.empty(0, dtype)) or dtype.shape:
            return None
        if dtype == array.dtype and not kwargs.get("copy", True):
            return array
    with window.lock:
        return record_copy(window, array, dtype, function is COPY)


cdef object through_rule(Window window, run, tuple args, dict kwargs):
    """Record what an op, behind its rule for NumPy's name, does with proxies. Return None unless all is recorded."""
    cdef substitution.Substitution* state = substitution.current()
    cdef Handle handle
    if not any([is_proxy(value) for value in args]):  # the op must hand the call to the recorder
        place = next(iter([place for place, value in enumerate(args) if is_plain_array(value) and value.ndim]), None)
        if place is None:
            return None
        handle = adopt(window, args[place])
        handle.buffer.is_pinned = handle.buffer.is_argument = True
        args = (*args[:place], handle, *args[place + 1:])
    must_record, window.must_record = window.must_record, True
    window.composites += 1
    try:
        result = run(*args, **kwargs)
    except Warning:
        raise
    except Exception:
        return None
    finally:
        window.must_record, state.refuses_flags = must_record, False
        window.composites -= 1
    if is_proxy(result) and (<Handle>result).buffer.is_pinned and (<Handle>result).view is None:
        return (<Handle>result).buffer.root[0]
    return result


cdef bint may_write(op, tuple args, dict kwargs) except -1:
    """Return whether a call of an op, or of its twin in NumPy, may write into an argument."""
    if kwargs.get("out") is not None or kwargs.get("overwrite_input") or len(args) > getattr(op, "nin", len(args)):
        return True
    return len(args) > bytecode.read_arguments(op)


cdef object call_numpy(Window window, site, function, Route route, tuple args, dict kwargs):
    """Make a call of one of NumPy's functions or methods."""
    first = args[0] if args else None
    if site is not None and is_proxy(first) and is_operand(window, first):
        if (result := without_values(window, site, function, <Handle>first, args, kwargs)) is not None:
            return result[0]
    if (result := record_numpy_call(window, site, function, route, args, kwargs)) is not None:
        return result
    op = route.op if route is not None and route.has_op() else None
    writes = op is None or function in WRITING_METHODS or may_write(op, args, kwargs)
    return call_now(window, function, route, op, args, kwargs, writes, site is not None)


cdef tuple without_values(Window window, site, function, Handle first, tuple args, dict kwargs):
    """Return, in a tuple, the result of a call that needs no values of its first argument. Else return None."""
    if function in CONVERSIONS:
        dtype = args[1] if len(args) == 2 else kwargs.get("dtype")
        is_plain = len(args) + len(kwargs) <= 1 + (dtype is not None) and not first.is_scalar
        is_plain &= window.composites > 0 or window.observer is None or not window.observer.is_lazy
        is_same = is_plain and (dtype is None or np.dtype(dtype) == dtype_behind(first))
        is_asked_for = window.composites or site.callee is function or site.name == function.__name__
        return (first,) if is_same and is_asked_for else None
    is_like = function in LIKE and not any([is_proxy(value) for value in (*args[1:], *kwargs.values())])
    if (function in VALUE_FREE and not kwargs) or (is_like and first.buffer.foreign is None):
        if window.observer is not None:
            window.observer.note_effect()
        this_thread().busy += 1
        try:
            holder = [function(*[layout_of(value) for value in args], **kwargs)]
        finally:
            this_thread().busy -= 1
        return (taken(window, holder, [], []),)
    if function in VIEWS and not (window.is_described or first.is_scalar) and not any([is_proxy(x) for x in args[1:]]):
        if (result := viewed_by(first, function, args[1:], kwargs)) is not None:
            return (result,)
    return None


cdef object layout_of(value):
    """Return an array with the layout of a proxy's, whose values may be missing."""
    if not is_proxy(value):
        return value
    cdef Handle handle = <Handle>value
    cdef Buffer buffer = handle.buffer
    if buffer.window.is_described or buffer.is_abandoned:
        return np.broadcast_to(np.zeros((), buffer.dtype), buffer.shape)
    return memory_of(buffer) if handle.view is None else handle.view


cdef object call_op(Window window, site, op, tuple args, dict kwargs):
    """Make a call of one of the engine's ops, which has proxies among its arguments."""
    spec, result = op._spec, None
    cdef bint is_quiet = substitution.current().refuses_flags
    if site is not None and spec.kind == "elementwise":
        substitution.current().refuses_flags = False
        # Of the ops whose errors differ from NumPy's, only that of `abs` has NumPy's results then, and it has none.
        if not is_quiet or op is ops.absolute:
            result = record_op(window, op, args, kwargs, is_quiet)
        if result is None and window.must_record:
            raise HandOver("the call cannot be recorded")
    elif site is not None and "pointwise" in spec.tags and "random" not in spec.tags:
        if window.observer is not None:
            window.observer.note_op(op)
        window.composites += 1
        try:
            return op._run_python(*args, **kwargs)
        finally:
            window.composites -= 1
    elif site is not None and spec.fallback == "numpy.roll" and op._functional is None:
        result = record_numpy_call(window, site, ROLL, None, args, kwargs)
    elif site is not None and "reducer" in spec.functions and args and op._functional is None:
        with window.lock:
            result = record_along(window, op, None, args, kwargs)
        result = result if result is None or is_proxy(result) else as_result(window, result, args)
    if result is not None:
        return result
    if window.must_record and window.is_described:
        raise HandOver("the rule reads values")
    return call_now(window, op, None, op, args, kwargs, may_write(op, args, kwargs), site is not None)


cdef object record_op(Window window, op, tuple args, dict kwargs, bint is_quiet):
    out = kwargs.get("out")
    out = out[0] if type(out) is tuple and len(out) == 1 else out
    keywords = {name: value for name, value in kwargs.items() if name not in ("out", "subok") and value is not None}
    if not (out is None or out is ... or is_proxy(out) or cnp.PyArray_CheckExact(out)):
        return None
    if not {*keywords} <= STAGE_KEYWORDS:
        return None
    if op._meta is not None:
        dtype = op._meta(*[from_layout(x.shape, x.dtype) if is_proxy(x) else x for x in args])
        if dtype is not None and not keywords.keys() & {"dtype", "signature"}:
            keywords["dtype"] = dtype
    if not all([isinstance(value, (str, type, np.dtype)) for value in keywords.values()]):
        return None
    with window.lock:
        result = record_elementwise(window, op, args, tuple(keywords.items()), None if out is ... else out, is_quiet)
    if out is ... and is_proxy(result):
        (<Handle>result).is_scalar = False
    return result


cdef bint is_basic(index) except -1:
    """Return whether an index has only Python's and NumPy's integers, slices, None and `...`."""
    if type(index) is not tuple:
        return is_basic_part(index)
    for part in <tuple>index:
        if not is_basic_part(part):
            return False
    return True


cdef inline bint is_basic_part(part) noexcept:
    return type(part) is slice or part is None or part is ... or is_integer(part)


cdef bint selects_element(array, index) except -1:
    parts = <tuple>index if type(index) is tuple else (index,)
    return len(parts) == len(shape_of_operand(array)) and all([is_integer(part) for part in parts])


cdef object get_item(Window window, site, array, index):
    result = None
    if site is not None and not window.is_described:
        if not is_basic(index):
            with window.lock:
                result = record_read(window, array, index)
        elif is_proxy(array) and not ((<Handle>array).is_scalar or selects_element(array, index)):
            result = viewed_by(array, operator.getitem, (index,), NO_KEYWORDS)
    if result is None:
        result = call_now(window, operator.getitem, None, operator.getitem, (array, index), {}, False, site is not None)
    return result


cdef int set_item(Window window, site, array, index, value) except -1:
    cdef bint is_done = False
    if site is not None and (not is_proxy(array) or is_operand(window, array) and not (<Handle>array).is_scalar):
        with window.lock:
            if not is_basic(index):
                is_done = record_masked_write(window, array, index, value)
            elif is_proxy(value) and not selects_element(array, index):
                is_done = assign_to_view(window, array, index, <Handle>value)
    if not is_done:
        call_now(window, operator.setitem, None, operator.setitem, (array, index, value), {}, True, site is not None)
    elif is_proxy(array):
        finished(window, site, array)
    return 0


cdef bint assign_to_view(Window window, array, index, Handle value) except -1:
    cdef Handle handle
    is_whole = index is ... or type(index) is slice and index == slice(None) and len(shape_of_operand(array)) > 0
    if is_whole or window.is_described:
        target = array if is_whole else None
    elif is_proxy(array):
        target = viewed_by(array, operator.getitem, (index,), NO_KEYWORDS)
    else:
        target = array[index]
    if is_proxy(target) and (<Handle>target).buffer is value.buffer and value.buffer.array is not None:
        handle = <Handle>target
        ours, theirs = [value.buffer.array if view is None else view for view in (handle.view, value.view)]
        # As after `a[1:] += b`.
        if is_same_view(ours, theirs) and ours.dtype == theirs.dtype and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>ours):
            return True
    return target is not None and record_assignment(window, target, value)
