"""Give `engine.Tensor` its compiled operators and protocols. Each calls a Route on plain views ."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.sequence cimport PySequence_Fast_ITEMS

from engine._accelerate.indexing cimport Assignment, Subscript, get_item, has_index_array, is_left_to_numpy, set_item
from engine._accelerate.route cimport AUTOMATIC, Call, Route, call_function
from engine._accelerate.temporaries cimport MIN_REUSED_BYTES, Reuse, pass_ownership

import numpy as np

from engine._accelerate import routes

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_number(value) (PyArray_CheckAnyScalarExact(value) && PyArray_IsScalar(value, Number))
    #define engine_subscript PyArray_Type.tp_as_mapping->mp_subscript
    #define engine_assignment PyArray_Type.tp_as_mapping->mp_ass_subscript
    """
    bint is_numpy_number "engine_is_numpy_number"(object)
    object PyArray_View(cnp.ndarray, cnp.PyArray_Descr* dtype, PyTypeObject* kind)
    Subscript array_subscript "engine_subscript"
    Assignment array_assignment "engine_assignment"
    Py_ssize_t Py_REFCNT(object)
    object owned "(PyObject*)"(PyObject*)  # takes over a new reference, or raises for null
    int checked "(int)"(int status) except -1

cdef enum:
    MAX_DEPTH = 3  # of lists within an argument
    MIN_NESTED_SIZE = 4096  # elements, from which the calls within a NumPy function gain more than they cost

cdef type ndarray = np.ndarray
cdef dict of_functions = routes.of_functions
cdef object base_array_function = np.ndarray.__array_function__
cdef tuple OUT = ("out",)


cdef class TensorBase:
    """Hold the compiled methods of Tensor. It has no fields, so that a class can derive from it and from ndarray."""

    def __array_ufunc__(self, ufunc, str method, *inputs, **kwargs):
        cdef Route route
        if method == "__call__":
            route = of_functions.get(ufunc) or routes.of_function(ufunc)
        else:
            route, ufunc = routes.of_ufunc_method(ufunc, method), getattr(ufunc, method)
        if type(kwargs.get("out")) is tuple and len(kwargs["out"]) == 1:
            kwargs["out"] = kwargs["out"][0]
        return on_plain_arrays(route, ufunc, inputs, kwargs, type(self))

    def __array_function__(self, function, types, args, kwargs):
        cdef Route route = of_functions.get(function) or routes.of_function(function)
        for kind in types:
            if not issubclass(kind, ndarray):
                return NotImplemented
        implementation = getattr(function, "_implementation", None)
        if implementation is None:  # `like=`
            return on_plain_arrays(None, function, tuple(args), kwargs, type(self))
        originals = []
        plain_args, plain_kwargs = stripped(tuple(args), originals, 0), kwargs and stripped(kwargs, originals, 0)
        if route.has_op() or are_small_arrays(originals):
            args, kwargs = plain_args, plain_kwargs
        # Otherwise NumPy's own code runs on the Tensors, so that its operators reach the engine.
        result = call_route(route, implementation, tuple(args), kwargs)
        return wrapped(result, originals, kind_of_result(kwargs, type(self)))

    def __array_wrap__(self, array, context=None, return_scalar=False, /):
        if return_scalar and array.ndim == 0:
            return np.asarray(array)[()]
        return array if type(array) is type(self) else array.view(type(self))

    def __getitem__(self, index):
        if not has_index_array(index):
            return owned(array_subscript(<PyObject*>self, <PyObject*>index))
        array, index = plain(self), stripped(index, None, 1)
        return wrapped(owned(get_item(<cnp.ndarray>array, index, array_subscript, AUTOMATIC)), None, type(self))

    def __setitem__(self, index, value):
        if is_left_to_numpy(<cnp.ndarray>self, index, AUTOMATIC):
            checked(array_assignment(<PyObject*>self, <PyObject*>index, <PyObject*>value))
        else:
            array, index, value = plain(self), stripped(index, None, 1), plain(value)
            checked(set_item(<cnp.ndarray>array, index, value, array_assignment, AUTOMATIC))

    def __delitem__(self, index):
        checked(array_assignment(<PyObject*>self, <PyObject*>index, NULL))


cdef object own_array_ufunc = TensorBase.__array_ufunc__


cdef inline object plain(object value):
    return PyArray_View(<cnp.ndarray>value, NULL, <PyTypeObject*>ndarray) if isinstance(value, TensorBase) else value


cdef object stripped(object value, list originals, int depth):
    """Return `value` with plain views for its Tensors. Append each array or callback, and what it stands for."""
    if cnp.PyArray_Check(value) or (callable(value) and not isinstance(value, type)):
        view = plain(value)
        if originals is not None:
            originals.append(view)
            originals.append(value)
        return view
    if depth >= MAX_DEPTH:
        return value
    depth += 1
    if type(value) is dict:
        return {name: stripped(item, originals, depth) for name, item in (<dict>value).items()}
    if (type(value) is tuple or type(value) is list) and len(value):
        if len(value) > 8 and (type(value[0]) is float or type(value[0]) is int):
            return value
        items = [stripped(item, originals, depth) for item in value]
        return items if type(value) is list else tuple(items)
    return value


cdef bint are_small_arrays(list originals) noexcept:
    """Return whether NumPy's own code would gain nothing from Tensors, and has no callback that expects them."""
    for value in originals:
        if not cnp.PyArray_Check(value) or cnp.PyArray_SIZE(<cnp.ndarray>value) >= MIN_NESTED_SIZE:
            return False
    return True


cdef inline type kind_of_result(dict kwargs, type kind):
    return ndarray if kwargs and kwargs.get("subok") is False else kind


cdef inline object adopted(cnp.ndarray array, type kind):
    """Return a Tensor for a plain result. Unless something else holds that result, the Tensor owns the data."""
    cdef bint is_new = Py_REFCNT(array) <= 2  # the caller's reference, and that of a tuple of results
    tensor = PyArray_View(array, NULL, <PyTypeObject*>kind)
    if is_new:
        pass_ownership(array, <cnp.ndarray>tensor)
    return tensor


cdef object wrapped(object result, list originals, type kind):
    """Make Tensors of the new arrays in a result. An argument that comes back is the object that was given."""
    cdef Py_ssize_t index
    if cnp.PyArray_Check(result):
        for index in range(0, 0 if originals is None else len(originals), 2):
            if originals[index] is result:
                return originals[index + 1]
        return adopted(<cnp.ndarray>result, kind) if type(result) is ndarray and kind is not ndarray else result
    if type(result) is list or type(result) is tuple or (isinstance(result, tuple) and hasattr(result, "_make")):
        return getattr(type(result), "_make", type(result))([wrapped(item, originals, kind) for item in result])
    return result


cdef object call_route(Route route, function, tuple args, dict kwargs):
    cdef Call call
    if route is None:
        return function(*args, **kwargs)
    values, names = (args + tuple(kwargs.values()), tuple(kwargs)) if kwargs else (args, None)
    call.args, call.given, call.size = PySequence_Fast_ITEMS(values), len(args), -1
    call.names = <PyObject*>NULL if names is None else <PyObject*>names
    call.original, call.function = call_function, <void*>function
    return owned(route.call(&call, AUTOMATIC))


cdef object on_plain_arrays(Route route, function, tuple args, dict kwargs, type kind):
    originals = []
    args, kwargs = stripped(args, originals, 0), stripped(kwargs, originals, 0) if kwargs else kwargs
    return wrapped(call_route(route, function, args, kwargs), originals, kind_of_result(kwargs, kind))


def call_op(op, tuple args, dict kwargs):
    """Call one of the engine's ops or a fused function with plain views, and return Tensors for its new arrays."""
    originals = []
    args, kwargs = stripped(args, originals, 0), stripped(kwargs, originals, 0)
    kinds = [type(value) for value in originals if isinstance(value, TensorBase)]
    return wrapped(op(*args, **kwargs), originals, kinds[0]) if kinds else NotImplemented


def method(Route route not None, function):
    """Return Tensor's version of one of ndarray's methods."""
    def call(*args, **kwargs):
        return on_plain_arrays(route, function, args, kwargs, type(args[0]))
    return call


cdef inline bint is_number_array(object value) noexcept:
    return cnp.PyArray_Check(value) and cnp.PyArray_ISNUMBER(<cnp.ndarray>value)


cdef inline bint is_direct(object tensor) except -1:
    """Return whether an operator may skip `__array_ufunc__`: the Tensor is numeric, and no subclass overrides that."""
    return is_number_array(tensor) and getattr(type(tensor), "__array_ufunc__") is own_array_ufunc


cdef inline bint is_simple(object value) noexcept:
    """Return whether an operand is numeric and leaves an operator to the array, with no override or priority."""
    kind = type(value)
    if kind is ndarray:
        return is_number_array(value)
    return kind is float or kind is int or kind is bool or kind is complex or is_numpy_number(value)


cdef object call_ufunc(Route route, first, second, out):
    """Call a route's ufunc on plain operands. `second` is None for a unary one, and `out` for a new result."""
    cdef PyObject* args[3]
    cdef Call call
    args[:] = [<PyObject*>first, <PyObject*>second, <PyObject*>out]
    call.args, call.given, call.size = args, 1 if second is None else 2, -1
    call.names = <PyObject*>NULL if out is None else <PyObject*>OUT
    call.original, call.function = call_function, <void*>route.function
    # An op's own path for small calls is quicker than NumPy's, unless a rule stands before it.
    return owned(route.call(&call, 0 if route.is_loaded and route.run is route.op else AUTOMATIC))


def unary_operator(ufunc):
    """Return Tensor's method for a unary operator that is just `ufunc`."""
    cdef Route route = routes.of_function(ufunc)

    def apply(self):
        return wrapped(call_ufunc(route, plain(self), None, None), None, type(self)) if is_direct(self) else ufunc(self)
    return apply


def operator(ufunc, inherited, function, bint reflected, bint in_place, Reuse reuse):
    """Return Tensor's method for a binary operator that is just `ufunc` for numbers.

    ndarray's own, `inherited`, gets other operands. `function` is that of the `operator` module. `reuse` may be None.
    """
    cdef Route route = routes.of_function(ufunc)

    def apply(self, other):
        cdef int target = in_place
        if not (is_direct(self) and (is_number_array(other) if type(other) is type(self) else is_simple(other))):
            is_foreign = cnp.PyArray_Check(other) and type(other) is not ndarray and not isinstance(other, TensorBase)
            if is_foreign and not (reflected or in_place):
                return wrapped(function(plain(self), other), None, type(self))  # so that a subclass has its turn first
            return inherited(self, other)
        if reuse is not None and (cnp.PyArray_NBYTES(<cnp.ndarray>self) >= MIN_REUSED_BYTES or reuse.is_learning):
            target = reuse.operand_to_overwrite(<cnp.ndarray>self, other)
            if reuse.is_learning:  # which needs no op to be loaded
                return None
        first, second = plain(self), plain(other)
        out = None if target == 0 else first if target == 1 else second
        result = call_ufunc(route, second, first, out) if reflected else call_ufunc(route, first, second, out)
        return wrapped(result, None, type(self)) if target == 0 else self if target == 1 else other
    return apply
