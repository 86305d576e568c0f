"""Make the type of the proxies, which behave as ndarrays.

Its slots are plain C functions. Python may have looked one up before a proxy became a real array, so each tests its
arguments' types anew. The type has ndarray's name, so that the messages which show it are the same.
"""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyObject_GetBuffer
from cpython.object cimport PyObject, PyObject_GenericGetAttr, PyObject_RichCompare, PyTypeObject

from engine._core.sharing cimport Section
from engine._fuse cimport graph
from engine._fuse.calls cimport (
    call_numpy, call_op, finished, forget_operands, gather, get_item, is_basic, layout_of, record_numpy_call, set_item,
)
from engine._fuse.frames cimport is_foreign_frame, site_in
from engine._fuse.graph cimport (
    Buffer, Handle, Window, dtype_behind, guard, is_proxy, lend_root, same_view, shape_behind, size_behind,
    this_thread,
)
from engine._fuse.lending cimport call_now, handles_in, lend, lend_to_python, morph, viewed_by

import operator

import numpy as np

from engine._accelerate import routes
from engine._core import operators
from engine._fuse import bytecode

cnp.import_array()


cdef extern from "Python.h":
    """
    #include <utility>
    static PyObject* (*engine_operate)(PyObject*, PyObject*, int);
    template <int Number>
    static PyObject* engine_binary(PyObject* a, PyObject* b) { return engine_operate(a, b, Number); }
    template <int Number> static PyObject* engine_unary(PyObject* a) { return engine_operate(a, nullptr, Number); }
    template <int Number> static PyObject* engine_power(PyObject* a, PyObject* b, PyObject* modulus) {
        return modulus == Py_None ? engine_operate(a, b, Number) : Py_NewRef(Py_NotImplemented);
    }
    // In the order of SYMBOLS. The in-place forms follow from 16 on, and the unary operators from 32 on.
    #define ENGINE_BINARY(name, number) {Py_nb_##name, (void*)engine_binary<number>}, \
        {Py_nb_inplace_##name, (void*)engine_binary<16 + number>}
    #define ENGINE_OPERATOR_SLOTS \
        ENGINE_BINARY(add, 0), ENGINE_BINARY(subtract, 1), ENGINE_BINARY(multiply, 2), ENGINE_BINARY(true_divide, 3), \
        ENGINE_BINARY(floor_divide, 4), ENGINE_BINARY(remainder, 5), ENGINE_BINARY(lshift, 7), \
        ENGINE_BINARY(rshift, 8), ENGINE_BINARY(and, 9), ENGINE_BINARY(or, 10), ENGINE_BINARY(xor, 11), \
        ENGINE_BINARY(matrix_multiply, 12), \
        {Py_nb_power, (void*)engine_power<6>}, {Py_nb_inplace_power, (void*)engine_power<22>}, \
        {Py_nb_divmod, (void*)engine_binary<13>}, {Py_nb_negative, (void*)engine_unary<32>}, \
        {Py_nb_positive, (void*)engine_unary<33>}, {Py_nb_absolute, (void*)engine_unary<34>}, \
        {Py_nb_invert, (void*)engine_unary<35>}
    static PyObject* engine_proxy_type(PyObject* base, void** f) {
        PyType_Slot slots[] = {
            ENGINE_OPERATOR_SLOTS, {Py_tp_richcompare, f[0]}, {Py_tp_getattro, f[1]}, {Py_tp_setattro, f[2]},
            {Py_mp_subscript, f[3]}, {Py_mp_ass_subscript, f[4]}, {Py_mp_length, f[5]}, {Py_sq_length, f[5]},
            {Py_sq_item, f[6]}, {Py_bf_getbuffer, f[7]}, {0, nullptr},
        };
        PyType_Spec spec = {"numpy.ndarray", 0, 0, Py_TPFLAGS_DEFAULT, slots};
        return PyType_FromSpecWithBases(&spec, base);
    }
    """
    object (*operator_server "engine_operate")(PyObject*, PyObject*, int)
    object new_type "engine_proxy_type"(object base, void** functions)
    object PySeqIter_New(object)

cdef enum:
    POWER = 6
    MATMUL = 12
    IN_PLACE = 16
    UNARY = 32
    COMPARISON = 36
    MAX_SMALL_USES = 48  # in a row. A loop over elements or short rows is quicker on the array itself.

SYMBOLS = "add sub mul truediv floordiv mod pow lshift rshift and or xor matmul divmod".split()
cdef int OPERATOR = bytecode.OPERATOR, ASSIGNMENT = bytecode.ASSIGNMENT
cdef dict NO_KEYWORDS = {}
cdef dict of_methods = routes.of_methods
# By a slot's number: Python's operator, NumPy's ufunc, and its Route.
cdef dict OPERATORS = {}
for _number, _symbol in [
    *enumerate(SYMBOLS), *enumerate(["neg", "pos", "abs", "invert"], UNARY),
    *enumerate(["lt", "le", "eq", "ne", "gt", "ge"], COMPARISON),
]:
    _ufunc = getattr(np, (operators.BINARY | operators.UNARY | operators.COMPARISONS)[_symbol])
    OPERATORS[_number] = getattr(operator, f"__{_symbol}__", divmod), _ufunc, routes.of_function(_ufunc)
    if _number <= MATMUL:
        OPERATORS[_number + IN_PLACE] = (getattr(operator, f"__i{_symbol}__"), *OPERATORS[_number][1:])
cdef dict POWERS = {2: np.square, -1: np.reciprocal, 0.5: np.sqrt}
cdef frozenset LAYOUT_VIEWS = frozenset(["T", "mT", "real", "imag"])
cdef frozenset LAYOUT = frozenset(["shape", "dtype", "ndim", "size", "itemsize", "nbytes", "strides"])
cdef frozenset POINTERS = frozenset(["ctypes", "__array_interface__", "__array_struct__"])
cdef object MethodDescriptor = type(np.ndarray.sum)


cdef object operate(PyObject* first, PyObject* second, int number):
    cdef Section section
    section.enter(guard)
    cdef PyObject* operands[2]
    operands[:] = [first, second]
    cdef PyObject* own = first if is_proxy(<object>first) else second
    if own == NULL or not is_proxy(<object>own):
        return OPERATORS[number][0](*([<object>first] if second == NULL else [<object>first, <object>second]))
    cdef Window window = (<Handle>own).buffer.window
    if IN_PLACE <= number < UNARY and own == first and (
        (<Handle>own).is_scalar or window.observer is not None and window.observer.rebinds_in_place()
    ):
        number -= IN_PLACE
    site = site_in(window)
    args = gather(window, site, operands, 1 + (second != NULL), is_at(window, site, OPERATOR))
    try:
        return finished(window, site, apply_operator(window, site, number, args))
    finally:
        forget_operands(window, site)


cdef inline bint is_at(Window window, site, int kind) except -1:
    return site is not None and window.is_direct and site.kind == kind


cdef inline bint is_simple(value) noexcept:
    return is_proxy(value) or cnp.PyArray_CheckExact(value) or cnp.PyArray_IsAnyScalar(value)


cdef inline bint is_ready(Window window, value) noexcept:
    """Return whether an operand is a number, a plain array, or a proxy of this window whose array has its values."""
    if is_proxy(value):
        return (<Handle>value).buffer.window is window and is_in_memory(<Handle>value)
    return is_simple(value)


cdef object apply_operator(Window window, site, int number, tuple args):
    function, ufunc, route = OPERATORS[number]
    operands, is_in_place = args, IN_PLACE <= number < UNARY
    if number & ~IN_PLACE == POWER and is_proxy(args[0]) and type(args[1]) in (int, float):
        kind = dtype_behind(<Handle>args[0]).kind
        # ndarray's operator has these shortcuts.
        if (args[1] == 2 and type(args[1]) is int) or (args[1] in POWERS and kind in b"fc"):
            ufunc, operands = POWERS[args[1]], args[:1]
            route = routes.of_function(ufunc)
    operands = operands + args[:1] if is_in_place else operands
    if is_in_place and not window.pending and is_ready(window, args[0]) and is_ready(window, args[1]):
        this_thread().busy += 1  # there is nothing to fuse it with
        try:
            function(layout_of(args[0]), layout_of(args[1]))
        finally:
            this_thread().busy -= 1
        return args[0]
    if is_simple(args[0]) and is_simple(args[len(args) - 1]):
        if (result := record_numpy_call(window, site, ufunc, route, operands, NO_KEYWORDS)) is not None:
            return result
        if window.is_described:
            return call_numpy(window, site, ufunc, route, operands[:ufunc.nin], {"out": args[0]} if is_in_place else {})
        return call_now(window, function, route, ufunc, args, NO_KEYWORDS, is_in_place, site is not None)
    if type(args[len(args) - 1]) in (list, tuple) and len(args[1]) <= 64 and site is not None and number < IN_PLACE:
        if all([type(x) in (int, float) for x in args[1]]) and (array := np.array(args[1])).dtype.kind in "if":
            return apply_operator(window, site, number, (args[0], array))
    return call_now(window, function, None, None, args, NO_KEYWORDS, True, site is not None)


cdef object compare(PyObject* first, PyObject* second, int relation):
    if not is_proxy(<object>first):
        return PyObject_RichCompare(<object>first, <object>second, relation)
    return operate(first, second, COMPARISON + relation)


cdef inline bint is_in_memory(Handle handle) noexcept:
    """Return whether the elements of a proxy's array can be used as they stand, as in a loop over them."""
    cdef Buffer buffer = handle.buffer
    return buffer.node is None and buffer.window.observer is None and not buffer.is_abandoned


cdef inline cnp.ndarray memory_behind(Handle handle):
    return handle.buffer.array if handle.view is None else handle.view


cdef object subscript(array, index):
    cdef Section section
    section.enter(guard)
    if not is_proxy(array):
        return array[index]
    cdef Handle handle = <Handle>array
    cdef Window window = handle.buffer.window
    if is_in_memory(handle) and is_basic(index):
        result = memory_behind(handle)[index]
        if not cnp.PyArray_Check(result) or cnp.PyArray_SIZE(<cnp.ndarray>result) < window.min_size:
            window.small_uses += 1
            if window.small_uses > MAX_SMALL_USES and morph(array):
                return array[index]
            if not cnp.PyArray_Check(result):
                return result
            if not window.pending:
                return same_view(<cnp.ndarray>result, lend_root(handle.buffer))
    return get_item(window, site_in(window), array, index)


cdef object item_at(array, Py_ssize_t index):
    return subscript(array, index)


cdef int assign(array, PyObject* index, PyObject* value) except -1:
    cdef Section section
    section.enter(guard)
    if value == NULL:
        del lend(array, "for del")[<object>index]
        return 0
    if not is_proxy(array):
        array[<object>index] = <object>value
        return 0
    cdef Window window = (<Handle>array).buffer.window
    if not window.pending and is_in_memory(<Handle>array) and is_basic(<object>index) and (
        cnp.PyArray_CheckExact(<object>value) or cnp.PyArray_IsAnyScalar(<object>value)
    ):
        memory_behind(<Handle>array)[<object>index] = <object>value
        return 0
    return assign_in(window, array, index, value)


cdef int assign_in(Window window, array, PyObject* index, PyObject* value) except -1:
    site = site_in(window)
    (source,) = gather(window, site, &value, 1, is_at(window, site, ASSIGNMENT) and is_proxy(<object>value))
    try:
        return set_item(window, site, array, <object>index, source)
    finally:
        forget_operands(window, site)


cdef Py_ssize_t length_of(array) except -1:
    cdef Section section
    section.enter(guard)
    shape = array.shape
    return shape[0] if shape else len(lend(array, "for len"))


cdef int get_buffer(array, Py_buffer* view, int flags) except -1:
    cdef Section section
    section.enter(guard)
    return PyObject_GetBuffer(lend_to_python(array, "for its values"), view, flags)


cdef object get_attribute(array, name):
    cdef Section section
    section.enter(guard)
    if not is_proxy(array):
        return getattr(array, name)
    cdef Buffer buffer = (<Handle>array).buffer
    cdef Window window = buffer.window
    cdef bint is_scalar = (<Handle>array).is_scalar, is_layout = name in LAYOUT
    if name == "__array_priority__":
        return 0.0
    if name in OWN_ATTRIBUTES:
        return PyObject_GenericGetAttr(array, name)
    if not (is_scalar or (is_layout and this_thread().busy)) and is_foreign_frame(window):
        if window.observer is not None and buffer.foreign is None:
            window.observer.note_break("for a library")
        if morph(array):
            return getattr(array, name)
    if is_layout:
        return layout_attribute(<Handle>array, name)
    kind = buffer.dtype.type if is_scalar and buffer.foreign is None else np.ndarray
    if name == "__class__":
        return kind if window.composites or window.observer is None else window.observer.class_of(buffer.foreign, kind)
    if type(found := getattr(kind, name, None)) is MethodDescriptor and kind is np.ndarray:
        return Method(array, found)
    if name in LAYOUT_VIEWS:
        site = site_in(window)
        if site is not None and not (window.is_described or is_scalar):
            if (result := viewed_by(array, getattr, (name,), NO_KEYWORDS)) is not None:
                return result
        return call_now(window, getattr, None, getattr, (array, name), NO_KEYWORDS, False, site is not None)
    if name.startswith("__array_") and name in POINTERS and cnp.PyTypeNum_ISUSERDEF(buffer.dtype.type_num):
        found = None  # NumPy would read the elements as raw bytes, so it must ask `__array__`
    if found is None and (buffer.foreign is None or name.startswith("_")):
        raise AttributeError(f"'numpy.{kind.__name__}' object has no attribute {name!r}")
    buffer.is_pinned |= name in POINTERS
    return getattr(lend_to_python(array, f"for .{name}"), name)


cdef object layout_attribute(Handle handle, name):
    cdef Window window = handle.buffer.window
    if window.observer is not None and not (this_thread().busy or window.composites) and name != "dtype":
        window.observer.note_layout(name)
    if name == "dtype" or name == "itemsize":
        return dtype_behind(handle) if name == "dtype" else dtype_behind(handle).itemsize
    if name == "ndim":
        return len(shape_behind(handle))
    if name == "shape":
        return shape_behind(handle)
    if name == "strides":
        return getattr(handle.buffer.foreign, name, None) or layout_of(handle).strides
    return size_behind(handle) * (1 if name == "size" else dtype_behind(handle).itemsize)


cdef int set_attribute(array, name, PyObject* value) except -1:
    cdef Section section
    section.enter(guard)
    if name in LAYOUT_VIEWS or name == "flat" or not morph(array):
        array = lend_to_python(array, f"for .{name}")
    if value == NULL:
        delattr(array, name)
    else:
        setattr(array, name, <object>value)
    return 0


@cython.final
@cython.no_gc
cdef class Method:
    """Bind one of ndarray's methods to a proxy."""

    cdef object array, function

    def __cinit__(self, array, function):
        self.array, self.function = array, function

    def __call__(self, *args, **kwargs):
        cdef Section section
        section.enter(guard)
        cdef PyObject* own = <PyObject*>self.array
        function = self.function
        if not is_proxy(self.array):
            return function(self.array, *args, **kwargs)
        cdef Window window = (<Handle>own).buffer.window
        dtype, site, name = <object>dtype_behind(<Handle>own), site_in(window), function.__name__
        args = gather(window, site, &own, 1, site is not None and window.is_direct and site.name == name) + args
        route = of_methods.get(name)
        if name in ("conj", "conjugate") and len(args) == 1 and not kwargs and dtype.kind == "c":
            function, route = np.conjugate, routes.of_function(np.conjugate)
        try:
            return finished(window, site, call_numpy(window, site, function, route, args, kwargs))
        finally:
            forget_operands(window, site)


def array_ufunc(self, ufunc, method, /, *inputs, **kwargs):
    cdef Section section
    section.enter(guard)
    if not is_proxy(self):
        return getattr(ufunc, method)(*inputs, **kwargs)
    cdef Window window = (<Handle>self).buffer.window
    site = site_in(window)
    if type(kwargs.get("out")) is tuple and len(kwargs["out"]) == 1:
        kwargs["out"] = kwargs["out"][0]
    if method == "reduce" and type(ufunc) is not np.ufunc:
        return finished(window, site, call_op(window, site, ufunc.reduce, inputs, kwargs))
    if method != "__call__":
        return call_now(window, getattr(ufunc, method), None, ufunc, inputs, kwargs, True, site is not None)
    if type(ufunc) is not np.ufunc:
        return finished(window, site, call_op(window, site, ufunc, inputs, kwargs))
    return finished(window, site, call_numpy(window, site, ufunc, routes.of_function(ufunc), inputs, kwargs))


def array_function(self, function, types, args, kwargs):
    cdef Section section
    section.enter(guard)
    if not is_proxy(self):
        return function(*args, **kwargs)
    cdef Window window = (<Handle>self).buffer.window
    site = site_in(window)
    if not handles_in((args, kwargs), 0):  # it was given as `like=`, or in a container of another kind
        return getattr(function, "_implementation", function)(*args, **kwargs)
    route = routes.of_function(function)
    return finished(window, site, call_numpy(window, site, function, route, tuple(args), dict(kwargs)))


def engine_call(op, args, kwargs):
    """Take a call of an op or of a fused function that has a proxy among its arguments."""
    cdef Section section
    section.enter(guard)
    if not (handles := handles_in((args, kwargs), 0)):
        return op(*args, **kwargs)
    cdef Window window = (<Handle>handles[0]).buffer.window
    site = site_in(window)
    return finished(window, site, call_op(window, site, op, tuple(args), kwargs))


def forwarded(function, str reason):
    """Return a method that applies a function to the proxy's array, and so needs its values."""
    def method(self, /, *args, **kwargs):
        cdef Section section
        section.enter(guard)
        if not is_proxy(self):
            return function(self, *args, **kwargs)
        cdef Buffer buffer = (<Handle>self).buffer
        if buffer.window.observer is not None:
            buffer.window.observer.note_break(reason)
        if function is repr and buffer.is_abandoned:
            return "<an array that the fused function never computed>"
        return function(lend(self, reason), *args, **kwargs)
    return method


def to_array(self, dtype=None, copy=None):
    cdef Section section
    section.enter(guard)
    return np.array(lend_to_python(self, "for its values"), dtype, copy=copy)


def iterate(self):
    """Iterate over the rows as proxies. The elements of one row are quicker to read from the array itself."""
    cdef Section section
    section.enter(guard)
    if is_proxy(self) and len(shape_behind(<Handle>self)) > ((<Handle>self).buffer.window.observer is None):
        return PySeqIter_New(self)
    return iter(lend_to_python(self, "for its elements"))


cdef void* functions[8]
functions[:] = [
    <void*>compare, <void*>get_attribute, <void*>set_attribute, <void*>subscript, <void*>assign, <void*>length_of,
    <void*>item_at, <void*>get_buffer,
]
operator_server = operate
Proxy = new_type(Handle, functions)
graph.proxy_type = <PyTypeObject*>Proxy

CONVERSIONS = int, float, complex, operator.index, round
METHODS = {
    "__array_ufunc__": array_ufunc, "__array_function__": array_function, "__array__": to_array, "__iter__": iterate,
    "_engine_call": staticmethod(engine_call), "_engine_rank": -1,  # before every container
    "__hash__": None, "__bool__": forwarded(bool, "for a branch"),
    "__contains__": forwarded(operator.contains, "for `in`"),
    **{f"__{each.__name__}__": forwarded(each, "for printing") for each in (repr, str, format)},
    **{f"__{each.__name__}__": forwarded(each, "for a Python value") for each in CONVERSIONS},
}
cdef frozenset OWN_ATTRIBUTES = frozenset([name for name in METHODS if "array" in name or "engine" in name])
for _name, _method in METHODS.items():
    setattr(Proxy, _name, _method)
