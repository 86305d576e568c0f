"""The compiled call path: from Python's argument vector to the result, with no Python code in between."""

cimport cython
cimport numpy as cnp
from cpython.complex cimport PyComplex_CheckExact
from cpython.float cimport PyFloat_CheckExact
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from engine._core.meta_array cimport MetaArray
from engine._dispatch.small_calls cimport remember, try_shortcut
from engine._iterator cimport Options, build, output_at, release
from engine._loops.execution cimport compute
from engine._loops.operands cimport MAX_OPERANDS, Iter
from engine._loops.resolution cimport LoopTable, Resolution

import importlib
import sys

from engine._dispatch import describe
from engine._core import arguments as _arguments

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_scalar(value) PyArray_IsScalar(value, Generic)
    static void engine_enable_vectorcall(PyObject* type, Py_ssize_t offset) {
        ((PyTypeObject*)type)->tp_vectorcall_offset = offset;
        ((PyTypeObject*)type)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void engine_enable_vectorcall(object kind, Py_ssize_t offset)
    bint is_numpy_scalar "engine_is_numpy_scalar"(object)
    Py_ssize_t PyVectorcall_NARGS(size_t)
    object PyVectorcall_Call(object, object, object)
    object PyArray_Return(cnp.PyArrayObject*)

ctypedef object (*Vectorcall)(Op, PyObject**, size_t, PyObject*)

# A call's arguments, borrowed; null where one is not given.
cdef struct Arguments:
    PyObject* inputs[MAX_OPERANDS]
    PyObject* outs[MAX_OPERANDS]
    PyObject* out  # the keyword, which may be a tuple
    PyObject* subok
    Options options

cdef tuple KEYWORDS = tuple([sys.intern(name) for name in "out where dtype casting order subok signature".split()])
cdef PyObject* OUT = <PyObject*>KEYWORDS[0]


cdef inline PyObject** keyword_slot(Arguments* arguments, int index) noexcept:
    cdef PyObject** slots[7]
    slots[:] = [
        &arguments.out, &arguments.options.where, &arguments.options.dtype, &arguments.options.casting,
        &arguments.options.order, &arguments.subok, &arguments.options.signature,
    ]
    return slots[index]


cdef inline int position_in(tuple names, object name) except -2:
    cdef int index
    for index in range(len(names)):
        if names[index] is name:
            return index
    return names.index(name) if name in names else -1


cdef inline bint is_plain(PyObject* pointer) noexcept:
    """Whether a value is one that neither overrides the op nor wraps its result."""
    value = <object>pointer
    return (
        cnp.PyArray_CheckExact(value) or PyFloat_CheckExact(value) or PyLong_CheckExact(value)
        or type(value) is MetaArray or type(value) is bool or PyComplex_CheckExact(value) or type(value) is list
        or type(value) is tuple or is_numpy_scalar(value)
    )


cdef object vectorcall(Op op, PyObject** args, size_t flagged_count, PyObject* keywords):
    cdef Py_ssize_t given = PyVectorcall_NARGS(flagged_count)
    cdef PyObject* out = NULL
    cdef bint plain = given == op._table.nin
    if keywords:
        plain = plain and not op.inplace and len(<tuple>keywords) == 1 and <PyObject*>(<tuple>keywords)[0] == OUT
        out = args[given] if plain else out
    elif plain and op.inplace:
        out = args[0]
    try:
        result = try_shortcut(op._table, args, out) if plain else None
    except MemoryError:  # the full path empties the cache and tries again
        result = None
    return parse_and_run(op, args, given, keywords) if result is None else result


cdef object parse_and_run(Op op, PyObject** args, Py_ssize_t given, PyObject* keywords):
    cdef LoopTable table = op._table
    cdef Arguments arguments
    cdef PyObject** slot
    cdef dict unknown = None
    cdef bint adapts = False
    cdef int index, position
    for index in range(table.nin):
        arguments.inputs[index] = args[index] if index < given else <PyObject*>NULL
    arguments.out = arguments.subok = NULL
    arguments.options = Options(NULL, NULL, NULL, NULL, NULL)

    for index in range(0 if keywords == NULL else len(<tuple>keywords)):
        name = (<tuple>keywords)[index]
        position = position_in(KEYWORDS, name)
        if position >= 0:
            slot = keyword_slot(&arguments, position)
        else:
            position = position_in(op.input_names, name) if name else -1
            slot = &arguments.inputs[position] if position >= 0 else <PyObject**>NULL
        if slot == NULL:
            unknown = unknown or {}
            unknown[name] = <object>args[given + index]
        elif slot[0]:
            raise TypeError(f"{op.name}() got multiple values for argument {name!r}")
        else:
            slot[0] = args[given + index]

    for index in range(table.nin):
        if index >= op.required:
            adapts |= arguments.inputs[index] == NULL or <object>arguments.inputs[index] is None
        elif arguments.inputs[index] == NULL:
            raise TypeError(f"{op.name}{op.signature} is missing argument {index + 1} of {op.required}")
    if given > table.nin + op.positional_outs:
        raise TypeError(f"{op.name}() takes at most {table.nin + op.positional_outs} positional arguments")
    if arguments.out and (op.inplace or given > table.nin):
        raise TypeError(f"{op.name}() has its output already, so it takes no out=")
    for index in range(table.nout):
        arguments.outs[index] = args[table.nin + index] if table.nin + index < given else <PyObject*>NULL
    if op.inplace:
        arguments.outs[0] = arguments.inputs[0]
        if <object>arguments.inputs[0] is None:
            raise TypeError(f"{op.name}: the first argument must be an ndarray, not None")
    elif arguments.out:
        spread_out(table, &arguments)
    for index in range(table.nout):
        if <object>arguments.outs[index] is None:
            arguments.outs[index] = NULL

    if adapts or unknown is not None:
        return adapt(op, &arguments, unknown or {})
    return run(op, &arguments)


cdef int spread_out(LoopTable table, Arguments* arguments) except -1:
    cdef int index
    out = <object>arguments.out
    if out is Ellipsis or out is None:
        return 0
    if type(out) is not tuple and table.nout == 1:
        arguments.outs[0] = arguments.out
        return 0
    _arguments.outputs(table.spec, out)
    for index in range(table.nout):
        arguments.outs[index] = <PyObject*>(<tuple>out)[index]
    return 0


cdef tuple unpack(LoopTable table, Arguments* arguments):
    """The inputs and keywords as Python objects, for the paths that leave compiled code."""
    inputs = [<object>arguments.inputs[index] if arguments.inputs[index] else None for index in range(table.nin)]
    outs = [<object>arguments.outs[index] if arguments.outs[index] else None for index in range(table.nout)]
    keywords = {
        KEYWORDS[index]: <object>keyword_slot(arguments, index)[0]
        for index in range(len(KEYWORDS))
        if keyword_slot(arguments, index)[0]
    }
    if any([out is not None for out in outs]):
        keywords["out"] = outs[0] if table.nout == 1 else tuple(outs)
    return inputs, keywords


cdef object adapt(Op op, Arguments* arguments, dict unknown):
    """Hand a call with an omitted input or an option of the op's own to its adapter."""
    if op.options is None:
        op.options = describe.parameter_names(op.signature)
    for name in unknown:
        if name not in op.options:
            raise TypeError(f"{op.name}() got an unexpected keyword argument {name!r}")
    if op.adapter is None:
        op.adapter = op._spec.function(0)
    inputs, keywords = unpack(op._table, arguments)
    while arguments.inputs[len(inputs) - 1] == NULL:
        inputs.pop()
    return op.adapter(*inputs, **keywords, **unknown)


cdef object leave(Op op, Arguments* arguments, str how):
    inputs, keywords = unpack(op._table, arguments)
    return getattr(importlib.import_module("engine._dispatch.overrides"), how)(op.functional, inputs, keywords)


cdef object run(Op op, Arguments* arguments):
    cdef LoopTable table = op._table
    cdef Resolution resolution
    cdef Iter it
    cdef bint plain = True
    cdef int index
    if <object>arguments.options.where is True:
        arguments.options.where = NULL
    if <object>arguments.options.dtype is None:
        arguments.options.dtype = NULL
    for index in range(table.nin):
        plain &= is_plain(arguments.inputs[index])
    for index in range(table.nout):
        plain &= arguments.outs[index] == NULL or is_plain(arguments.outs[index])
    if arguments.options.where:
        plain &= is_plain(arguments.options.where)
    if not plain:
        return leave(op, arguments, "call_with_foreign_operands")

    if op.functional._meta is not None:
        dtype = op.functional._meta(*unpack(table, arguments)[0])
        if dtype is not None and not (arguments.options.dtype or arguments.options.signature):
            arguments.options.dtype = <PyObject*>dtype
    try:
        resolution = build(&it, table, arguments.inputs, arguments.outs, &arguments.options)
        if resolution is None:
            return leave(op, arguments, "call_fallback")
        if resolution is table.last and op.functional._meta is None:
            remember(table, resolution, &it, arguments.inputs)
        if not it.meta:
            compute(&it, resolution, resolution.grain, table.name)
        if table.nout == 1:
            return result_at(&it, arguments, 0)
        return tuple([result_at(&it, arguments, index) for index in range(table.nout)])
    finally:
        release(&it)


cdef inline object result_at(const Iter* it, const Arguments* arguments, int index):
    if arguments.outs[index]:
        return <object>arguments.outs[index]
    if it.meta:
        return output_at(it, index)
    array = <object>it.operands[index].array
    if cnp.PyArray_NDIM(<cnp.ndarray>array) or <object>arguments.out is Ellipsis:
        return array
    Py_INCREF(array)
    return PyArray_Return(<cnp.PyArrayObject*>array)


@cython.final
cdef class Op:
    cdef Vectorcall call
    cdef readonly LoopTable _table
    cdef readonly object _spec
    cdef Op functional  # the overload that takes NumPy's arguments
    cdef str name, signature
    cdef tuple input_names
    cdef int required, positional_outs
    cdef bint inplace
    cdef object adapter, options
    cdef public object _meta  # of a registered op
    cdef dict methods
    cdef dict __dict__
    cdef object __weakref__

    def __cinit__(self, spec, overload, Op functional):
        self.call = vectorcall
        self._spec = spec
        self._table = LoopTable(spec) if functional is None else functional._table
        self.functional = functional or self
        self.name, self.signature = overload.names[0], overload.signature
        self.input_names, self.required, self.inplace = overload.inputs, overload.required, overload.inplace
        self.positional_outs = spec.nout if functional is None else 0
        vars(self).update(describe.attributes(spec, overload))

    def __call__(self, *args, **kwargs):
        return PyVectorcall_Call(self, args, kwargs)

    @property
    def nin(self):
        return self._table.nin

    @property
    def nout(self):
        return self._table.nout

    @property
    def nargs(self):
        return self._table.nin + self._table.nout

    @property
    def __signature__(self):
        return describe.signature(self.signature)

    def outer(self, A, B, /, **kwargs):
        """Apply the op to every pair of an element of A and one of B, as `numpy.ufunc.outer` does."""
        return importlib.import_module("engine._ops.elementwise.methods").outer(self.functional, A, B, kwargs)

    def at(self, a, indices, b=None, /):
        """Apply the op in place at `a[indices]`, once for each time an element is named, as `numpy.ufunc.at` does."""
        return importlib.import_module("engine._ops.elementwise.methods").at(self.functional, a, indices, b)

    def reduce(self, *args, **kwargs):
        """reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True), as in NumPy."""
        return method_of(self.functional, "reduce")(*args, **kwargs)

    def accumulate(self, *args, **kwargs):
        """accumulate(array, axis=0, dtype=None, out=None), as in NumPy."""
        return method_of(self.functional, "accumulate")(*args, **kwargs)

    def reduceat(self, *args, **kwargs):
        """reduceat(array, indices, axis=0, dtype=None, out=None), as in NumPy."""
        return method_of(self.functional, "reduceat")(*args, **kwargs)

    def __getattr__(self, name):
        return describe.ufunc_attribute(self._spec, name)

    def __reduce__(self):
        return self.__qualname__

    def __repr__(self):
        return f"<engine op {self.name!r}>"


@cython.final
cdef class DirectFirst:
    """DirectFirst(direct, general) calls `direct`, and `general` if that returns None."""

    cdef object direct, general

    def __cinit__(self, direct, general):
        self.direct, self.general = direct, general

    def __call__(self, *args, **kwargs):
        result = self.direct(*args, **kwargs)
        return self.general(*args, **kwargs) if result is None else result


cdef object method_of(Op op, str name):
    if op.methods is None:
        op.methods = {}
    if name not in op.methods:
        op.methods[name] = importlib.import_module("engine._ops.reductions.methods").method_of(op, name)
    return op.methods[name]


cdef Py_ssize_t vectorcall_offset():
    cdef Op example = <Op>Op  # never read: only the address of its field is taken
    return <char*>&example.call - <char*><PyObject*>example


engine_enable_vectorcall(Op, vectorcall_offset())
