"""Give an op's Python code what it needs to run once and be repeated from a plan. See Note [Plans] in plan.pyx.

Each function here records a step while a plan is being recorded, and acts at once otherwise. So one body of Python
serves both. Reading a placeholder's data raises NeedsValues, which makes that call run in Python each time.
"""

cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_INCREF

from engine._core.allocator cimport new_array
from engine._core.fenv cimport FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, REPORTED_FLAGS
from engine._core.overlap cimport bounds_overlap, may_overlap as arrays_overlap, may_overlap_itself as overlaps_itself
from engine._core.plan cimport Step, current_plan

import operator

import numpy as np

from engine._core.operators import add_operators
from engine._core.plan import NeedsValues
from engine._core.registry import ops

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const void*, const void*, void*, int, void*)
    int PyArray_Type

cdef enum:
    MAX_ALIGNMENT = 16

cdef char* NOWHERE = <char*>(1LL << 62)  # no memory is mapped near it
cdef type ndarray = np.ndarray, generic = np.generic
cdef dict FLAGS = {"divide": FE_DIVBYZERO, "over": FE_OVERFLOW, "invalid": FE_INVALID, "all": REPORTED_FLAGS}


cdef cnp.ndarray new_layout(cnp.dtype descr, shape, strides, char* data, bint writeable):
    cdef Py_ssize_t extents[64]
    cdef Py_ssize_t steps[64]
    cdef int dim, ndim = len(shape), flags = cnp.NPY_ARRAY_WRITEABLE * writeable
    if ndim > 64:
        raise ValueError(f"an array has at most 64 dimensions, not {ndim}")
    for dim in range(ndim):
        extents[dim], steps[dim] = shape[dim], 0 if strides is None else strides[dim]
    Py_INCREF(descr)
    if strides is None and 0 not in shape:  # NumPy gives a new empty array zero strides
        return PyArray_NewFromDescr(&PyArray_Type, descr, ndim, extents, NULL, data, flags, NULL)
    return PyArray_NewFromDescr(&PyArray_Type, descr, ndim, extents, steps, data, flags, NULL)


cdef ArraySymbol new_placeholder(Plan plan, cnp.ndarray like, type origin):
    """Return a placeholder in the plan's next slot, with the layout, alignment and writeability of `like`."""
    cdef ArraySymbol made = ArraySymbol.__new__(Placeholder)
    cdef size_t misalignment = 0 if cnp.PyArray_ISALIGNED(like) else <size_t>like.data % MAX_ALIGNMENT
    Py_INCREF(like.descr)
    made.origin, made.layout = origin, PyArray_NewFromDescr(
        &PyArray_Type, like.descr, like.ndim, like.shape, like.strides, NOWHERE + misalignment,
        cnp.PyArray_FLAGS(like) & cnp.NPY_ARRAY_WRITEABLE, NULL,
    )
    return <ArraySymbol>plan.new_slot(made)


cdef Symbol new_value(Plan plan):
    return plan.new_slot(Value.__new__(Value))


cdef cnp.ndarray layout_of(object array):
    """Return an ndarray itself, or the layout of a placeholder."""
    return (<Symbol>array).layout if isinstance(array, ArraySymbol) else <cnp.ndarray?>array


cdef Plan plan_among(object arrays):
    """Return the plan being recorded if there is a symbol among `arrays`, and else None."""
    for array in arrays:
        if isinstance(array, Symbol):
            if current_plan() is None:
                raise NeedsValues("a placeholder has outlived its plan")
            return current_plan()
    return None


@cython.final
cdef class Value(Symbol):
    """Stand for an object that is known only when the plan runs. It can be passed to `call`, indexed and returned."""

    def __getitem__(self, index):
        return call(operator.getitem, self, index)

    def __bool__(self):
        raise NeedsValues("a step's result was tested")

    def __array__(self, dtype=None, copy=None):
        raise NeedsValues("a step's result was taken as an array")

    def __getattr__(self, name):
        raise AttributeError(name) if name.startswith("_") else NeedsValues(f"the {name} of a step's result was read")

    def __iter__(self):
        raise NeedsValues("a step's result was unpacked")

    def __eq__(self, other):
        raise NeedsValues("a step's result was compared")


cdef class ArraySymbol(Symbol):
    """Stand for an array while a plan is recorded. It has ndarray's layout attributes, views, copies and assignment."""

    cdef ArraySymbol viewed(self, cnp.ndarray layout):
        cdef ArraySymbol view = ArraySymbol.__new__(Placeholder)
        view.plan, view.slot, view.layout, view.origin = self.plan, self.slot, layout, ndarray
        view.offset = self.offset + (layout.data - self.layout.data if cnp.PyArray_SIZE(layout) else 0)
        return view

    @property
    def __class__(self):
        """Return the class of the array that this stands for, so that `isinstance` checks work as on real arrays."""
        return self.origin

    def __getattr__(self, name):
        if name in LAYOUT_ATTRIBUTES:
            return getattr(self.layout, name)
        if name in ("T", "mT", "real") or (name == "imag" and cnp.PyArray_ISCOMPLEX(self.layout)):
            layout = getattr(self.layout, name)
            view = self if layout is self.layout else self.viewed(layout)
            return view[()] if issubclass(self.origin, generic) else view
        if name in ("transpose", "swapaxes", "squeeze", "diagonal", "view"):
            return lambda *args: self.viewed(getattr(self.layout, name)(*args))
        if name.startswith("_") or not hasattr(ndarray, name):
            raise AttributeError(name)
        raise NeedsValues(f"ndarray.{name} was used")

    @property
    def shape(self):
        return (<object>self.layout).shape

    @property
    def strides(self):
        return (<object>self.layout).strides

    @property
    def dtype(self):
        return self.layout.descr

    @property
    def ndim(self):
        return self.layout.ndim

    @property
    def size(self):
        return cnp.PyArray_SIZE(self.layout)

    def __len__(self):
        return len(self.layout)

    def as_ndarray(self):
        """Return what `np.asarray` would."""
        if self.origin is ndarray:
            return self
        cdef ArraySymbol view = self.viewed(self.layout)
        view.whole = self.whole
        return view

    def reshape(self, *shape, copy=None):
        try:
            return self.viewed((<object>self.layout).reshape(*shape, copy=False))
        except ValueError:
            if copy is False or cnp.PyArray_IS_C_CONTIGUOUS(self.layout):
                raise
        return self.copy().reshape(*shape)

    def ravel(self, order="C"):
        if order == "K":
            strides = self.strides
            return self.transpose(sorted(range(self.layout.ndim), key=lambda dim: -abs(strides[dim]))).ravel()
        if order != "C":
            raise NeedsValues(f"ravel({order!r}) was used")
        return (self if cnp.PyArray_IS_C_CONTIGUOUS(self.layout) else self.copy()).reshape(-1)

    def copy(self):
        made = empty(self.shape, self.dtype)
        made[...] = self
        return made

    def astype(self, dtype, *, copy=True):
        return ops.astype(self, dtype, copy=copy)

    def __getitem__(self, index):
        parts = index if type(index) is tuple else (index,)
        for part in parts:
            if not (part is None or part is ... or type(part) is int or type(part) is slice):
                raise NeedsValues("an index is no integer or slice")
        cdef bint has_ellipsis = ... in parts
        cdef ArraySymbol view = self.viewed((<object>self.layout)[parts if has_ellipsis else (*parts, ...)])
        if not (view.layout.ndim or has_ellipsis):
            view.origin = <type>view.layout.descr.typeobj
        return view

    def __setitem__(self, index, value):
        parts = index if type(index) is tuple else (index,)
        ops.copyto(self[parts if any([part is ... for part in parts]) else (*parts, ...)], value, "unsafe")

    def __array_function__(self, function, types, args, kwargs):
        if function is np.broadcast_to and len(args) == 2:
            shape = np.broadcast_to(np.broadcast_to(False, self.shape), args[1]).shape
            strides = [stride * (length != 1) for length, stride in zip(self.shape, self.strides)]
            strides = [0] * (len(shape) - len(strides)) + strides
            return self.viewed(new_layout(self.layout.descr, shape, strides, self.layout.data, False))
        if function in (np.ndim, np.shape):
            return getattr(self, function.__name__)
        raise NeedsValues(f"np.{function.__name__} was used")

    def __repr__(self):
        return f"Placeholder(shape={self.shape}, dtype={self.dtype})"


cdef frozenset LAYOUT_ATTRIBUTES = frozenset(["flags", "itemsize", "nbytes"])


def _read_data(self, *args, **kwargs):
    raise NeedsValues("an array's data was read")


class Placeholder(ArraySymbol):
    __slots__ = ()
    __array__ = __array_ufunc__ = __bool__ = __complex__ = __float__ = __index__ = __iter__ = _read_data


add_operators(Placeholder)


cdef inline object new_array_like(cnp.ndarray layout):
    cdef Py_ssize_t* strides = <Py_ssize_t*>layout.strides if cnp.PyArray_SIZE(layout) else <Py_ssize_t*>NULL
    return new_array(layout.descr, layout.ndim, <Py_ssize_t*>layout.shape, strides, cnp.PyArray_NBYTES(layout))


@cython.final
cdef class Allocate(Step):
    cdef cnp.ndarray layout

    cdef int run(self, list frame) except -1:
        frame.append(new_array_like(self.layout))
        return 0


cdef ArraySymbol allocated(Plan plan, cnp.ndarray layout, type origin):
    """Record the allocation of an array with `layout`, which leaves no gaps, and return its placeholder."""
    cdef Allocate step = Allocate.__new__(Allocate)
    cdef ArraySymbol made = ArraySymbol.__new__(Placeholder)
    made.origin, made.layout, step.layout = origin, layout, layout
    plan.new_slot(made)
    plan.add(step)
    return made


def empty(tuple shape, cnp.dtype dtype not None, order=None):
    """Return an uninitialised array, or a placeholder for one that each run of the plan allocates.

    `order` lists its axes from the outermost in memory on, and is C order by default.
    """
    cdef Plan plan = current_plan()
    cdef cnp.ndarray layout = new_layout(dtype, shape, None, NOWHERE, True)
    if order is not None and cnp.PyArray_SIZE(layout):
        strides, step = [0] * len(shape), dtype.itemsize
        for axis in reversed(order):
            strides[axis], step = step, step * shape[axis]
        layout = new_layout(dtype, shape, strides, NOWHERE, True)
    return new_array_like(layout) if plan is None else allocated(plan, layout, ndarray)


def constant(cnp.ndarray table not None):
    """Mark an array that was computed from layouts alone as read-only, so that a plan may hand it to kernels."""
    cnp.PyArray_CLEARFLAGS(table, cnp.NPY_ARRAY_WRITEABLE)
    return table


def call(function, /, *args, **keywords):
    """Call `function` on the arrays themselves, at each run. Only a compiled function keeps the run free of Python."""
    cdef Plan plan = current_plan()
    if plan is None:
        return function(*args, **keywords)
    result = new_value(plan)
    plan.add_call(function, args, keywords, result)
    return result


def call_for(Py_ssize_t count, function, /, *args):
    """Act as `call` does, for a function that returns `count` results, and return a placeholder for each."""
    cdef Plan plan = current_plan()
    if plan is None:
        return function(*args)
    results = tuple([new_value(plan) for _ in range(count)])
    plan.add_call(function, args, {}, results)
    return results


def call_if(condition, function, /, *args):
    """Call `function` on the arrays themselves if `condition`, a step's result or an array of one element, is true.

    This is how an op raises, warns or computes again after a kernel has met some rare value.
    """
    if isinstance(condition, Symbol):
        plan_among((condition,)).add_call(function, args, {}, None, condition)
    elif condition:
        call(function, *args)


def is_recording():
    return current_plan() is not None


cdef class ignoring:
    """Keep the steps of a `with` block from reporting floating-point errors, named as for `np.errstate`."""

    cdef tuple names
    cdef object errstate
    cdef int outer

    def __cinit__(self, *names):
        self.names = names

    def __enter__(self):
        cdef Plan plan = current_plan()
        if plan is None:
            self.errstate = np.errstate(**dict.fromkeys(self.names, "ignore"))
            return self.errstate.__enter__()
        self.outer = plan.ignored
        for name in self.names:
            plan.ignored |= FLAGS[name]

    def __exit__(self, *exception):
        if self.errstate is not None:
            return self.errstate.__exit__(*exception)
        current_plan().ignored = self.outer


def may_overlap(a, b):
    """Return whether two arrays may share memory. Of two placeholders, one must be written by the op."""
    if not (isinstance(a, Symbol) and isinstance(b, Symbol)):
        return not (isinstance(a, Symbol) or isinstance(b, Symbol)) and arrays_overlap(a, b)
    cdef Symbol first = <Symbol>a, second = <Symbol>b
    cdef Plan plan = plan_among((a,))
    if first.slot == second.slot:
        return bounds_overlap(first.layout, second.layout)
    are_arguments = max(first.slot, second.slot) < len(plan.starts)
    return are_arguments and (first.slot in plan.overlapping or second.slot in plan.overlapping)


def may_overlap_itself(array):
    return overlaps_itself(layout_of(array))


def same_start(a, b):
    """Return True if two arrays are known to start at one address. For arguments, they must be neighbours."""
    if not (isinstance(a, Symbol) and isinstance(b, Symbol)):
        return layout_of(a).data == layout_of(b).data
    cdef Symbol first = <Symbol>a, second = <Symbol>b
    cdef list starts = plan_among((a,)).starts
    if max(first.slot, second.slot) < len(starts):
        return starts[first.slot] == starts[second.slot] and first.offset == second.offset
    return first.slot == second.slot and first.offset == second.offset
