"""Call an elementwise op: go from Python's argument vector to the result, with no Python code in between."""

cimport cython
cimport numpy as cnp
from cpython.complex cimport PyComplex_CheckExact
from cpython.float cimport PyFloat_CheckExact
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from engine._core.meta_array cimport MetaArray
from engine._core.plan cimport Plan, Symbol, current_plan
from engine._core.planning cimport ArraySymbol, allocated, new_placeholder, plan_among
from engine._dispatch cimport profiling
from engine._dispatch.fallback cimport Fallback
from engine._dispatch.parser cimport (
    MAX_PARAMETERS, Parser, PyObject_Vectorcall, PyVectorcall_Call, PyVectorcall_NARGS, engine_enable_vectorcall,
)
from engine._dispatch.small_calls cimport remember, try_shortcut
from engine._iterator cimport Options, build, output_at, release
from engine._kernels.abi cimport COMPLEX32, COMPLEX128
from engine._loops.execution cimport compute
from engine._loops.iterator_step cimport ForEach
from engine._loops.operands cimport MAX_OPERANDS, Iter, Operand
from engine._loops.resolution cimport LoopTable, Resolution

import sys
import warnings
from _thread import get_ident

import numpy as np

from engine._core.compat import WARNS_OF_WHERE
from engine._core.plan import NeedsValues
from engine._core.planning import may_overlap, may_overlap_itself
from engine._core.registry import lookup
from engine._dispatch import describe, fallback, methods, overrides, ufunc_fallback
from engine._core import arguments as _arguments

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_scalar(value) PyArray_IsScalar(value, Generic)
    """
    bint is_numpy_scalar "engine_is_numpy_scalar"(object)
    object PyArray_Return(cnp.PyArrayObject*)

ctypedef object (*Vectorcall)(Op, PyObject**, size_t, PyObject*)

# A call's arguments, borrowed; null where one is not given.
cdef struct Arguments:
    PyObject* inputs[MAX_OPERANDS]
    PyObject* outs[MAX_OPERANDS]
    PyObject* out  # the keyword, which may be a tuple
    PyObject* subok
    Options options
    bint has_keywords  # or outputs

cdef enum:
    SIGNATURE = 6
    KEYWORD_COUNT = 7

# By thread, the function that reports SciPy's errors for it; see special_errors.py.
cdef dict watchers = {}
scipy_watchers = watchers

cdef tuple KEYWORDS = tuple([sys.intern(name) for name in "out where dtype casting order subok signature".split()])
cdef PyObject* OUT = <PyObject*>KEYWORDS[0]


cdef inline PyObject** keyword_slot(Arguments* arguments, int index) noexcept:
    cdef PyObject** slots[KEYWORD_COUNT]
    slots[:] = [
        &arguments.out, &arguments.options.where, &arguments.options.dtype, &arguments.options.casting,
        &arguments.options.order, &arguments.subok, &arguments.options.signature,
    ]
    return slots[index]


cdef inline bint is_plain(PyObject* pointer) noexcept:
    """Return whether a value neither overrides the op nor wraps its result."""
    value = <object>pointer
    return (
        cnp.PyArray_CheckExact(value) or PyFloat_CheckExact(value) or PyLong_CheckExact(value)
        or type(value) is MetaArray or type(value) is bool or PyComplex_CheckExact(value) or type(value) is list
        or type(value) is tuple or is_numpy_scalar(value)
    )


cdef object vectorcall(Op op, PyObject** args, size_t flagged_count, PyObject* keywords):
    cdef profiling.Span span
    if not profiling.is_on or profiling.is_within_engine():
        return call_op(op, args, flagged_count, keywords)
    profiling.begin(&span, True)
    try:
        return call_op(op, args, flagged_count, keywords)
    finally:
        profiling.end(&span, op.name)


cdef inline object call_op(Op op, PyObject** args, size_t flagged_count, PyObject* keywords):
    cdef Py_ssize_t given = PyVectorcall_NARGS(flagged_count)
    cdef PyObject* out = NULL
    cdef bint plain = given == op._table.nin and not (op.is_scipy_s and watchers)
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
    cdef PyObject* values[MAX_PARAMETERS]
    cdef bint has_options = False
    cdef int index
    unknown = op.parser.bind(args, min(given, table.nin), args + given, keywords, values)
    if unknown is not None:
        if list(unknown) != ["sig"] or values[op.places[SIGNATURE]] != NULL:  # NumPy's older name for `signature`
            op.parser.refuse(unknown)
        values[op.places[SIGNATURE]] = <PyObject*>unknown["sig"]
    for index in range(table.nin):
        arguments.inputs[index] = values[index]
        has_options |= index > op.parser.last_required and (values[index] == NULL or <object>values[index] is None)
    for index in op.options:
        has_options |= values[index] != NULL
    for index in range(KEYWORD_COUNT):
        keyword_slot(&arguments, index)[0] = values[op.places[index]] if op.places[index] >= 0 else <PyObject*>NULL
    arguments.has_keywords = keywords != NULL or given > table.nin or op.inplace
    if given > table.nin + op.positional_outs:
        raise TypeError(f"{op.name}() takes at most {table.nin + op.positional_outs} positional arguments")
    if arguments.out and given > table.nin:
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
        elif <object>arguments.outs[index] is Ellipsis:
            raise TypeError(f"{op.name}: out=... is allowed only as a keyword argument, and not in a tuple")

    return call_with_options(op, &arguments, values) if has_options else run(op, &arguments)


cdef int spread_out(LoopTable table, Arguments* arguments) except -1:
    cdef int index
    out = <object>arguments.out
    if out is Ellipsis or out is None:
        return 0
    if type(out) is not tuple and table.nout == 1:
        arguments.outs[0] = arguments.out
        return 0
    if type(out) is not tuple or len(<tuple>out) != table.nout:
        _arguments.outputs(table.spec, out)  # which raises
    for index in range(table.nout):
        arguments.outs[index] = <PyObject*>(<tuple>out)[index]
    return 0


cdef tuple unpack(LoopTable table, Arguments* arguments):
    """Return the inputs and keywords as Python objects, for the paths that leave compiled code."""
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


cdef object call_with_options(Op op, Arguments* arguments, PyObject** values):
    """Hand a call with one of the op's own options, or without an optional input, to its entry's composite."""
    cdef int index, given = op._table.nin
    while arguments.inputs[given - 1] == NULL:
        given -= 1
    if op.with_options is None:
        composite = lookup(op._spec.options)
        with cython.critical_section(op):
            if op.with_options is None:
                op.with_options = composite
    if not arguments.has_keywords:
        return PyObject_Vectorcall(op.with_options, arguments.inputs, given, NULL)
    inputs, keywords = unpack(op._table, arguments)
    for index in op.options:
        if values[index]:
            keywords[op.parser.names[index]] = <object>values[index]
    return op.with_options(*inputs[:given], **keywords)


cdef bint needs_full_call(Op op, const Iter* it, list outs, list others) except -1:
    """Return whether a recorded call must be made afresh at each run: for overlap, warnings or a user's meta."""
    cdef const Operand* operand
    cdef int index
    for index in range(it.count):
        operand = &it.operands[index]
        if (COMPLEX32 <= operand.stored <= COMPLEX128) != (COMPLEX32 <= operand.nominal <= COMPLEX128):
            return True
    return op.is_scipy_s or op.functional._meta is not None or len(outs) > 1 or any([
        may_overlap_itself(out) or any([x is not out and may_overlap(out, x) for x in others]) for out in outs
    ])


cdef object record(Op op, Arguments* arguments):
    """Add a call on placeholders to the plan that is being recorded, and return placeholders for its results."""
    cdef LoopTable table = op._table
    cdef ForEach step = ForEach.__new__(ForEach)
    cdef Iter it
    cdef int index
    inputs, keywords = unpack(table, arguments)
    results = [<object>arguments.outs[index] if arguments.outs[index] else None for index in range(table.nout)]
    outs, others = [out for out in results if out is not None], [*inputs, keywords.get("where")]
    cdef Plan plan = plan_among(outs + others)
    if not all([isinstance(out, ArraySymbol) and out.as_ndarray() is out for out in outs]):
        raise NeedsValues(f"{op.name} writes into an array that is no placeholder")
    for index, x in enumerate(others):
        if type(x) is MetaArray or (isinstance(x, Symbol) and not isinstance(x, ArraySymbol)):
            raise NeedsValues(f"{op.name} is given a meta array, or a result whose shape is unknown")
        if index == table.nin and isinstance(x, Symbol) and x.as_ndarray() is not x and x.dtype != bool:
            raise NeedsValues(f"{op.name} is given a mask that must be converted")
        if cnp.PyArray_Check(x):  # the plan's own copy
            others[index] = plan.capture(x)
            (&arguments.inputs[index] if index < table.nin else &arguments.options.where)[0] = <PyObject*>others[index]
    try:
        step.name, step.resolution = table.name, build(&it, table, arguments.inputs, arguments.outs, &arguments.options)
        if step.resolution is None:
            raise NeedsValues(f"{op.name} has no kernel for a call")
        made, afresh = [None] * table.nout, needs_full_call(op, &it, outs, others)
        for index in range(table.nout):
            if results[index] is None:
                layout = <cnp.ndarray>it.operands[index].array
                is_array = cnp.PyArray_NDIM(layout) or <object>arguments.out is Ellipsis
                origin = type(layout) if is_array else <type>layout.descr.typeobj
                made[index] = new_placeholder(plan, layout, origin) if afresh else allocated(plan, layout, origin)
                results[index] = made[index]
        if afresh:
            plan.add_call(op.functional, inputs, keywords, made[0] if table.nout == 1 else tuple(made))
        else:
            step.save(plan, &it, results + others)
            plan.add(step, len(step.saved))
    finally:
        release(&it)
    return results[0] if table.nout == 1 else tuple(results)


cdef inline bint is_symbol(PyObject* value) noexcept:
    return value != NULL and isinstance(<object>value, Symbol)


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
    cdef bint symbolic = is_symbol(arguments.options.where)
    for index in range(table.nin):
        plain &= is_plain(arguments.inputs[index])
        symbolic |= not plain and is_symbol(arguments.inputs[index])
    for index in range(table.nout):
        plain &= arguments.outs[index] == NULL or is_plain(arguments.outs[index])
        symbolic |= not plain and is_symbol(arguments.outs[index])
    if arguments.options.where:
        plain &= is_plain(arguments.options.where)
    if not (plain or symbolic):
        return overrides.call_with_foreign_operands(op.functional, *unpack(table, arguments))

    if arguments.options.where != NULL and arguments.out == NULL and arguments.outs[0] == NULL:
        if WARNS_OF_WHERE and op._spec.fallback:
            message = f"{op.name}: 'where' used without 'out' leaves elements uninitialised; out=None allows it"
            (warnings.warn if current_plan() is None else _arguments.warn)(message, UserWarning)
            arguments.out = <PyObject*>None  # so that a fallback does not warn again
    if op.functional._meta is not None:
        dtype = op.functional._meta(*unpack(table, arguments)[0])
        if dtype is not None and not (arguments.options.dtype or arguments.options.signature):
            arguments.options.dtype = <PyObject*>dtype
    if symbolic:
        return record(op, arguments)
    try:
        resolution = build(&it, table, arguments.inputs, arguments.outs, &arguments.options)
        if resolution is None and not (it.meta or arguments.has_keywords):
            if op.fallback is None:
                made = fallback.fallback_for(op._spec, fallback.NO_KERNEL)
                with cython.critical_section(op):
                    if op.fallback is None:
                        op.fallback = made
            return PyObject_Vectorcall(op.fallback.take(), arguments.inputs, table.nin, NULL)
        if resolution is None:
            return ufunc_fallback.call_fallback(op.functional, *unpack(table, arguments))
        if <PyObject*>resolution == table.last and op.functional._meta is None:
            remember(table, resolution, &it, arguments.inputs)
        if not it.meta:
            if op.is_scipy_s and watchers and (report := watchers.get(get_ident())):
                where = <object>arguments.options.where if arguments.options.where else True
                report(op._spec.fallback_function(), unpack(table, arguments)[0], where)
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
    __doc__ = describe.Docstring()

    cdef Vectorcall call
    cdef readonly LoopTable _table
    cdef readonly object _spec
    cdef Op functional  # the overload that takes NumPy's arguments
    cdef readonly object _overload
    cdef str name
    cdef Parser parser
    cdef int places[KEYWORD_COUNT]  # of NumPy's keywords among the parameters, or -1
    cdef tuple options  # the places of the op's own keywords
    cdef int positional_outs
    cdef bint inplace
    cdef bint is_scipy_s  # it stands for a function of scipy.special
    cdef object with_options
    cdef Fallback fallback
    cdef public object _meta  # of a registered op
    cdef dict methods
    # An op equals its aliases, which a pickle may name in its place, and NumPy's ufunc, which `__array_ufunc__` gets.
    cdef Py_ssize_t identity_key
    cdef object twin
    cdef dict __dict__
    cdef object __weakref__

    def __cinit__(self, spec, overload, Op functional):
        self.call = vectorcall
        self._spec = spec
        self._table = LoopTable(spec) if functional is None else functional._table
        self.functional = functional or self
        self.name, self._overload, self.inplace, self.methods = overload.names[0], overload, overload.inplace, {}
        self.parser = Parser(self.name, overload.parameters)
        names = self.parser.names
        self.places = [names.index(name) if name in names else -1 for name in KEYWORDS]
        self.options = tuple([index for index in range(spec.nin, len(names)) if names[index] not in KEYWORDS])
        self.positional_outs = spec.nout if functional is None or self.parser.positional > spec.nin else 0
        self.is_scipy_s = spec.fallback.startswith("scipy.special.")
        twin = spec.fallback_function() if overload.is_alias and spec.fallback == f"numpy.{spec.name}" else None
        self.twin = twin if isinstance(twin, np.ufunc) else None
        self.identity_key = id(self.twin or (self.functional if overload.is_alias else self))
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
        return describe.signature(self._overload.parameters)

    @property
    def outer(self):
        return method_of(self.functional, "outer")

    @property
    def at(self):
        return method_of(self.functional, "at")

    @property
    def reduce(self):
        return method_of(self.functional, "reduce")

    @property
    def accumulate(self):
        return method_of(self.functional, "accumulate")

    @property
    def reduceat(self):
        return method_of(self.functional, "reduceat")

    def __getattr__(self, name):
        return describe.ufunc_attribute(self._spec, name)

    def __eq__(self, other):
        return self.identity_key == ((<Op>other).identity_key if type(other) is Op else id(other))

    def __hash__(self):
        return hash(self.twin) if self.twin is not None else self.identity_key

    def __reduce__(self):
        return self.__qualname__

    def __repr__(self):
        return f"<engine op {self.name!r}>"


cdef object method_of(Op op, str name):
    found = op.methods.get(name)
    return op.methods.setdefault(name, methods.method_of(op, name)) if found is None else found


cdef Py_ssize_t vectorcall_offset():
    cdef Op example = <Op>Op  # never read: only the address of its field is taken
    return <char*>&example.call - <char*><PyObject*>example


engine_enable_vectorcall(Op, vectorcall_offset())
