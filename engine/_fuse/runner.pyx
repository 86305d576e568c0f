"""Run a fused function: open a window, give proxies for the large arguments, watch NumPy's calls, and close it.

Small arrays stay what they are. Their elementwise calls go through the hooks of `accelerate` to the engine's path for
small calls, which costs less than recording would.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF

from engine._accelerate.hooks cimport Watcher, enter_thread, leave_thread
from engine._accelerate.route cimport Call, Route, is_plain_array
from engine._core cimport substitution
from engine._core.allocator cimport stop_serving_numpy
from engine._core.overlap cimport bounds_overlap
from engine._core.sharing cimport Section, unshared
from engine._fuse.calls cimport call_numpy, finished, forget_operands, gather, get_item
from engine._fuse.frames cimport current_filters, note_operands, search, site_in
from engine._fuse.graph cimport (
    ELEMENTWISE, Buffer, Handle, Node, Thread, Window, abandon, alive_at, guard, is_proxy, limits, proxy_type,
    this_thread, walk,
)
from engine._fuse.lending cimport (
    adopt, can_have_proxy, can_morph, handles_in, is_fresh, is_large, lend, morph, replaced,
)
from engine._fuse.proxy cimport assign_in
from engine._fuse.replay cimport Replays
from engine._fuse.scheduler cimport compute, pending_in, settle_readers
from engine._fuse.selections cimport record_assignment

import array as array_module
import sys

import numpy as np

from engine._accelerate import api as accelerate
from engine._fuse import bytecode, proxy  # no-cython-lint, as its import makes the type

cnp.import_array()


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject*)

cdef enum:
    MAX_TYPES = 1024
    MAX_DEPTH = 3  # of the containers among the arguments and results that are looked into
    MAX_ITEMS = 64

cdef int OPERATOR = bytecode.OPERATOR, CALL = bytecode.CALL
cdef dict modules = sys.modules, ordinary_types = {}, NO_KEYWORDS = {}
cdef tuple SPECIAL_NAMES = ("__array__", "__dlpack__", "__array_ufunc__", "__array_function__", "_make")
cdef tuple BUFFERS = (memoryview, array_module.array)
cdef frozenset EMPTY_ARRAYS = frozenset([np.zeros, np.empty])
cdef Py_ssize_t known_modules = -1
cdef object ufunc_type = np.ufunc


cdef inline PyObject* new_reference(value) noexcept:
    Py_INCREF(value)
    return <PyObject*>value


cdef inline PyObject* call_plainly(PyObject* route, const Call* call, Py_ssize_t min_size) noexcept:
    """Make a call without proxies. An elementwise one has the engine's bits at any size, as it would in a stage."""
    cdef Py_ssize_t index
    if route == NULL:
        return call.original(call)
    cdef bint is_own = (<Route>route).has_loop
    # NumPy has the bits of an exact op too, and is quicker for small strided operands.
    for index in range(call.given if is_own and (<Route>route).is_exact else 0):
        if cnp.PyArray_Check(<object>call.args[index]) and not cnp.PyArray_ISONESEGMENT(<cnp.ndarray>call.args[index]):
            is_own = False
    return (<Route>route).call(call, 0 if is_own else min_size)


cdef bint is_called_by(Window window, site, function) except -1:
    """Return whether the user's instruction calls this function, and not some compiled code that then calls it."""
    if site is None or not window.is_direct:
        return False
    if site.kind == OPERATOR:
        return type(function) is ufunc_type
    return site.kind == CALL and (site.callee is function or site.callee is None and site.name == function.__name__)


cdef inline bint is_much(Window window, Route route, const Call* call) noexcept:
    """Return whether a call on plain arrays has the work of a large one. Its widest operand decides, as for those."""
    cdef Py_ssize_t index, width = 1, size = route.work_in(call)
    for index in range(call.given if size >= window.min_size else 0):
        value = <object>call.args[index]
        width = max(width, min((<cnp.ndarray>value).descr.itemsize, 8) if cnp.PyArray_Check(value) else 1)
    return size > 0 and size // (8 // width) >= window.min_size


cdef PyObject* watch_call(PyObject* function, PyObject* route, const Call* call, Py_ssize_t min_size) except NULL:
    cdef Thread* thread = this_thread()
    cdef Py_ssize_t index, count = call.given + (len(<tuple>call.names) if call.names else 0)
    cdef Section section
    for index in range(count):
        if is_proxy(<object>call.args[index]):
            section.enter(guard)
        if is_proxy(<object>call.args[index]):
            return new_reference(record((<Handle>call.args[index]).buffer.window, function, route, call, count))
    if thread.busy or thread.window == NULL or substitution.current().is_running:
        return call_plainly(route, call, min_size)
    cdef Window window = <Window>thread.window
    if route == NULL:
        return new_reference(created(window, <object>function, call))
    if (<Route>route).has_op() and is_much(window, <Route>route, call):
        section.enter(guard)
        if is_called_by(window, site_in(window), <object>function):
            return new_reference(record(window, function, route, call, count))
    if window.pending and (<Route>route).has_loop:  # its outputs may be a second way to an argument
        for index in range((<Route>route).op.nin, count):
            if cnp.PyArray_Check(<object>call.args[index]):
                section.enter(guard)
                with window.lock:
                    settle_readers(window, <cnp.ndarray>call.args[index], "before a write to its input")
    return call_plainly(route, call, min_size)


cdef extern from *:
    object owned "(PyObject*)"(PyObject*)  # takes over a new reference, or raises for null


cdef object created(Window window, function, const Call* call):
    """Call a function such as `np.zeros`, and give a large new array a proxy."""
    cdef Section section
    result = owned(call.original(call))
    if not (is_plain_array(result) and is_large(window, <cnp.ndarray>result) and is_fresh(<PyObject*>result)):
        return result
    section.enter(guard)
    if not is_called_by(window, site_in(window), function):
        return result
    if window.is_described and function in EMPTY_ARRAYS:
        result = window.observer.created(result)
    return adopt(window, result)


cdef object record(Window window, PyObject* function, PyObject* route, const Call* call, Py_ssize_t count):
    site, own = site_in(window), <Route>route if route else None
    values = gather(window, site, call.args, count, is_called_by(window, site, <object>function))
    kwargs = dict(zip(<tuple>call.names, values[call.given:])) if call.names else NO_KEYWORDS
    try:
        return finished(window, site, call_numpy(window, site, <object>function, own, values[:call.given], kwargs))
    finally:
        forget_operands(window, site)


cdef object watch_subscript(array, index, first):
    cdef Section section
    section.enter(guard)
    if not is_proxy(first):
        return array[index]
    cdef Window window = (<Handle>first).buffer.window
    return get_item(window, site_in(window), array, index)


cdef int watch_assignment(PyObject* array, PyObject* index, PyObject* value, PyObject* first) except -1:
    """Do `array[index] = value` if `first` is a proxy among those, and return whether that has been done."""
    cdef Thread* thread = this_thread()
    cdef Section section
    if first:
        section.enter(guard)
    if first and not is_proxy(<object>first):
        (<object>array)[<object>index] = <object>value
    elif first:
        assign_in((<Handle>first).buffer.window, <object>array, index, value)
    elif thread.window != NULL and not thread.busy and (<Window>thread.window).pending:
        window = <Window>thread.window
        section.enter(guard)
        with window.lock:
            settle_readers(window, <cnp.ndarray>array, "before a write to its input")
    return first != NULL


cdef Watcher watcher
watcher.proxy_type = proxy_type
watcher.call = <PyObject* (*)(PyObject*, PyObject*, const Call*, Py_ssize_t) noexcept>watch_call
watcher.subscript = <PyObject* (*)(PyObject*, PyObject*, PyObject*) noexcept><void*>watch_subscript
watcher.assign = <int (*)(PyObject*, PyObject*, PyObject*, PyObject*) noexcept>watch_assignment


cdef bint is_ordinary(value, int depth) except -1:
    """Return whether an argument is passed on as it is, or as a proxy: it is not converted, and no library's array."""
    kind = type(value)
    if cnp.PyArray_CheckExact(value) or kind is float or kind is int:
        return True
    if kind is tuple or kind is list or kind is dict:
        if kind is list and value and (type(value[0]) in (bool, int, float, complex, list)):
            return False
        for place, item in enumerate(unshared(value).values() if kind is dict else value):
            if place >= MAX_ITEMS or depth >= MAX_DEPTH:
                break
            if not is_ordinary(item, depth + 1):
                return False
        return True
    known = ordinary_types.get(kind)
    if known is None:
        is_special = any([hasattr(kind, name) for name in SPECIAL_NAMES]) or issubclass(kind, BUFFERS)
        known = issubclass(kind, np.generic) or not is_special
        if len(ordinary_types) >= MAX_TYPES:
            ordinary_types.clear()
        ordinary_types[kind] = known
    return known


cdef inline bint needs_proxy(Window window, value) except -1:
    if cnp.PyArray_CheckExact(value):
        return is_large(window, <cnp.ndarray>value) and can_have_proxy(value)
    return window.is_described and window.observer.is_described(value)


cdef int find_arrays(Window window, value, list arrays, list others, int depth) except -1:
    """Sort the arguments into those that get proxies and the others. A list or a dict must stay the caller's own."""
    if needs_proxy(window, value):
        arrays.append(value)
    elif is_opened(window, value, depth):
        for item in unshared(value).values() if type(value) is dict else value:
            find_arrays(window, item, arrays, others, depth + 1)
    else:
        others.append(value)
    return 0


cdef inline bint is_opened(Window window, value, int depth) except -1:
    kind = type(value)
    if kind is not tuple and kind is not list and kind is not dict:
        return False
    return depth < 2 or (depth <= MAX_DEPTH and (window.is_described or kind is tuple and len(value) <= MAX_ITEMS))


cdef tuple proxied(Window window, tuple call, list names):
    """Return a call's `(args, kwargs)` with proxies for its large arrays, unless the function must have none."""
    cdef list arrays = [], others = []
    cdef dict proxies = {}
    cdef Buffer buffer, other
    cdef Section section
    find_arrays(window, call, arrays, others, 0)
    if not arrays and window.observer is None:
        return call
    section.enter(guard)
    real = [array for array in arrays if cnp.PyArray_Check(array)]
    for place in reversed(range(len(others))):  # a small part of a large argument is no second way to it
        if can_have_proxy(value := others[place]) and value.ndim:
            if any([bounds_overlap(<cnp.ndarray>value, <cnp.ndarray>array) for array in real]):
                arrays.append(others.pop(place))
    if search(window, others, real).obstacle and not window.is_described:
        return call
    for array in arrays:
        if id(array) in proxies:
            continue
        buffer = (<Handle>proxies.setdefault(id(array), adopt(window, array))).buffer
        buffer.is_argument = True
        for other in window.given if buffer.array is not None else ():
            if other.array is not None and bounds_overlap(buffer.array, other.array):
                buffer.is_shared = other.is_shared = True
        window.given.append(buffer)
    if window.observer is not None:
        for label, value in [*zip(names, call[0]), *call[1].items()]:
            if id(value) in proxies:
                (<Handle>proxies[id(value)]).buffer.label = label
    return replaced(call, proxies)


cdef object unwrapped(Window window, result):
    """Return a result with the caller's own arrays for their proxies, and with scalars and Dask arrays for theirs."""
    cdef Handle handle
    others = {id(view): array for view, array in window.originals}
    for handle in handles_in(result, 0):
        if (handle.buffer.is_argument and handle.view is None) or handle.is_scalar or handle.buffer.foreign is not None:
            others[id(handle)] = lend(handle, "at the end")
    return replaced(result, others, True) if others else result


cdef int compute_all(Window window) except -1:
    """Compute what proxies still stand for. A warning that is raised as an error leaves none of it undone."""
    try:
        compute(window, [buffer for buffer in pending_in(window) if (<Buffer>buffer).proxies], "at the end")
    except Warning:
        compute_all(window)
        raise
    return 0


cdef int close(Window window) except -1:
    """Turn every proxy that is left into its array."""
    try:
        if not window.is_described:  # those have no memory to leave right
            compute_all(window)
    finally:
        for buffer in pending_in(window):
            abandon(<Buffer>buffer)
        for handle in alive_at(window.handles):
            morph(handle)
        window.given, window.originals = [], []
    return 0


cdef bint write_results(Window window, list holder, out) except -1:
    """Write lazy results, which only `holder` refers to, straight into `out`. Return False if they do not all fit."""
    cdef PyObject* own
    targets = out if type(out) is tuple else (out,)
    if type(holder[0]) is tuple and len(holder[0]) == len(targets) > 1:
        holder[:] = holder[0]
    for index in range(len(targets) if len(holder) == len(targets) else 0):
        own, target = <PyObject*>holder[index], targets[index]
        if not (is_proxy(<object>own) and (<Handle>own).buffer.node is not None and is_plain_array(target)):
            break
        if target.shape != (<object>own).shape or not target.flags.writeable or not target.ndim:
            break
        if not np.can_cast((<object>own).dtype, target.dtype, "same_kind"):
            break
    else:
        for target in targets if len(holder) == len(targets) else ():
            own = <PyObject*>holder[0]
            note_operands(window, &own, 1)
            try:
                if not record_assignment(window, target, <object>own):
                    target[...] = <object>own
            finally:
                note_operands(window, NULL, 0)
            del holder[0]
        return not holder
    holder[:] = [tuple(holder)] if len(holder) > 1 else holder
    return False


cdef bint is_elementwise(result, list arguments) except -1:
    """Return whether each result is an elementwise node of just these buffers, and of scalars."""
    cdef Node node
    for each in result if type(result) is tuple and len(result) > 1 else (result,):
        if not is_proxy(each):
            return False
        buffer = (<Handle>each).buffer
        nodes = [] if buffer.node is None else walk([buffer.node], False)
        read = {node.source for node in nodes if node.kind != ELEMENTWISE and (node.shape or node.source is not None)}
        if (read if nodes else {buffer}) != {x for x in arguments if (<Buffer>x).foreign is not None}:
            return False
    return True


WRITTEN = object()


cdef class Caller:
    """Call `function` within a window. Calls with `out=`, or with arguments that need converting, go to `_call`."""

    cdef public object function
    cdef public str _name
    cdef public list _parameters
    cdef public bint _is_strict
    cdef Replays replays

    def __cinit__(self):
        self.replays = Replays()

    def _forget_tapes(self):
        self.replays.forget()

    def __call__(self, *args, **kwargs):
        if not (kwargs or self._is_strict) and (result := self.replays.call(self, args)) is not None:
            return result
        if self._is_strict or "out" in kwargs or not (is_ordinary(args, -1) and is_ordinary(kwargs, -1)):
            return self._call(args, kwargs)
        return self._run(args, kwargs, None, None)

    cpdef _run(self, tuple args, dict kwargs, out, observer):
        """Return the function's result, or WRITTEN if it has gone straight into `out`."""
        global known_modules
        cdef Window window = Window.__new__(Window)
        cdef Thread* thread = this_thread()
        cdef int busy = thread.busy
        cdef Section section
        if len(modules) != known_modules:
            accelerate.prepare_hooks()
            known_modules = len(modules)
        window.function, window.name, window.arguments = self.function, self._name, (args, kwargs)
        window.filters, window.min_size = current_filters(), limits.min_size if can_morph else sys.maxsize
        if observer is not None:
            window.observer, window.is_described, window.min_size = observer, observer.describes, 0
        window.outer = <Window>thread.window if thread.window else None
        set_window(thread, window)
        thread.busy = 0
        enter_thread(&watcher)
        try:
            return self.run_within(window, args, kwargs, out)
        finally:
            try:
                if window.is_searched:
                    section.enter(guard)
                    with window.lock:
                        close(window)
            finally:
                leave_thread()
                set_window(thread, window.outer)
                thread.busy = busy
                window.outer = window.arguments = window.function = None
                if window.is_caching:
                    stop_serving_numpy()

    cdef object run_within(self, Window window, tuple args, dict kwargs, out):
        cdef Section section
        for value in args if not kwargs and window.observer is None else (...,):
            if value is ... or type(value) is tuple or needs_proxy(window, value):
                args, kwargs = proxied(window, (args, kwargs), self._parameters)
                break
        holder = [self.function(*args, **kwargs)]
        if not window.is_searched:
            return holder[0]
        args = kwargs = None
        section.enter(guard)
        with window.lock:
            this_thread().busy += 1
            try:
                if out is not None and write_results(window, holder, out):
                    return WRITTEN
            finally:
                this_thread().busy -= 1
            if window.is_described:
                window.observer.note_result(holder[0], is_elementwise(holder[0], window.given))
            compute_all(window)
            return unwrapped(window, holder[0])


cdef inline void set_window(Thread* thread, Window window) noexcept:
    cdef PyObject* old = thread.window
    thread.window = <PyObject*>NULL if window is None else new_reference(window)
    Py_XDECREF(old)
