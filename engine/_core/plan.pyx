"""Hold the steps of an op's call for given dtypes, shapes and strides, and run them on arrays.

Note [Plans]
An op's Python code runs once per cache key, on placeholders that have layouts and no data (planning.pyx). What it
does to them is recorded as steps: allocate, call, launch a kernel, reduce. A later call with the same key only runs
the steps, so it enters no Python frame. A plan holds no argument. While it runs, the arguments, and then the results
of the steps in their order, fill the slots of a list, the frame; a symbol names a slot, or a view of the array there.
A finished plan is never changed, so any number of threads may run it.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.type cimport PyType_IsSubtype

import itertools

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    static thread_local void* engine_current_plan = nullptr;
    static thread_local int engine_ignored_flags = 0;
    """
    void* engine_current_plan  # borrowed: the plan that this thread is recording
    int engine_ignored_flags
    int PyArray_Type
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const void*, const void*, void*, int, void*)
    object PyArray_Scalar(void* data, cnp.dtype descr, object base)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* names)

cdef enum:
    STEP_BYTES = 512  # roughly what a step and its symbols take, for the cache's budget

cdef object serials = itertools.count(1), new_tuple = tuple.__new__
cdef type ndarray = np.ndarray, generic = np.generic


class NeedsValues(Exception):
    """Abandon the plan that is being recorded. The op's Python code then runs on the arrays themselves."""


cdef Plan current_plan():
    return <Plan>engine_current_plan if engine_current_plan else None


cdef void* swap_current_plan(void* plan) noexcept:
    global engine_current_plan
    cdef void* previous = engine_current_plan
    engine_current_plan = plan
    return previous


cdef int ignored_flags() noexcept:
    """Return the floating-point flags that the running step must not report."""
    return engine_ignored_flags


cdef class Symbol:
    cdef object value_in(self, list frame):
        base = frame[self.slot]
        if self.layout is None:
            return base
        cdef bint is_scalar = self.origin is not ndarray and PyType_IsSubtype(self.origin, generic)
        if self.whole and not is_scalar:
            return base
        cdef char* data = cnp.PyArray_BYTES(<cnp.ndarray>base) + self.offset
        if is_scalar:
            return PyArray_Scalar(data, self.layout.descr, base)
        Py_INCREF(self.layout.descr)
        view = PyArray_NewFromDescr(
            &PyArray_Type, self.layout.descr, self.layout.ndim, self.layout.shape, self.layout.strides, data,
            cnp.PyArray_FLAGS(self.layout) & cnp.NPY_ARRAY_WRITEABLE, NULL,
        )
        cnp.set_array_base(<cnp.ndarray>view, base)
        return view


@cython.final
cdef class Branch:
    """Stand for a list, tuple or named tuple that is built anew at each run."""

    cdef type kind
    cdef list items


cdef inline object filled(object template, list frame):
    if isinstance(template, Symbol):
        return (<Symbol>template).value_in(frame)
    if type(template) is not Branch:
        return template
    kind, items = (<Branch>template).kind, all_filled((<Branch>template).items, frame)
    return items if kind is tuple else list(items) if kind is list else new_tuple(kind, items)


cdef tuple all_filled(list templates, list frame):
    cdef tuple values = PyTuple_New(len(templates))
    cdef Py_ssize_t index
    for index in range(len(templates)):
        value = filled(templates[index], frame)
        Py_INCREF(value)
        PyTuple_SET_ITEM(values, index, value)
    return values


cdef class Step:
    cdef int run(self, list frame) except -1:
        """Do the step, and append what it makes to the frame."""
        raise NotImplementedError


cdef object as_planned(object made, Symbol symbol):
    """Return a call's result for its slot. Later steps trust the layout that was planned for it."""
    if symbol.layout is None:
        return made
    cdef cnp.ndarray array = made if cnp.PyArray_CheckExact(made) else cnp.PyArray_FROM_O(made)
    cdef cnp.ndarray layout = symbol.layout
    cdef bint same = cnp.PyArray_SAMESHAPE(array, layout) and array.descr.itemsize == layout.descr.itemsize
    cdef int dim
    for dim in range(array.ndim if same and cnp.PyArray_SIZE(array) else 0):
        same &= array.shape[dim] == 1 or array.strides[dim] == layout.strides[dim]
    if not same:
        raise RuntimeError("an operand's shape or dtype was changed during the call")
    return array


@cython.final
cdef class Call(Step):
    cdef object function, condition
    cdef list arguments  # the keywords' values come last
    cdef tuple names
    cdef object results  # a symbol, or a tuple with a symbol or None for each item of the result

    cdef int run(self, list frame) except -1:
        cdef tuple values
        cdef Py_ssize_t index
        made = None
        if self.condition is True or filled(self.condition, frame):
            values = all_filled(self.arguments, frame)
            made = PyObject_Vectorcall(
                self.function, PySequence_Fast_ITEMS(values), len(values) - len(self.names),
                <PyObject*>self.names if self.names else <PyObject*>NULL,
            )
        if type(self.results) is tuple:
            for index, symbol in enumerate(<tuple>self.results):
                if symbol is not None:
                    frame.append(as_planned(made[index], <Symbol>symbol))
        elif self.results is not None:
            frame.append(as_planned(made, <Symbol>self.results))
        return 0


cdef class Plan:
    def __cinit__(self):
        self.serial, self.steps, self.last_uses, self.overlapping, self.starts = next(serials), [], [], set(), []

    cdef Symbol new_slot(self, Symbol symbol):
        """Give `symbol` the next slot. The step that is added next must fill it."""
        symbol.plan, symbol.slot, symbol.whole = self.serial, len(self.last_uses), True
        self.last_uses.append(len(self.steps))
        return symbol

    cdef Symbol use(self, Symbol symbol):
        """Note that the step which is added next uses `symbol`."""
        if symbol.plan != self.serial:
            raise NeedsValues("a placeholder has outlived its plan")
        self.last_uses[symbol.slot] = len(self.steps)
        return symbol

    cdef object capture(self, object value, bint is_result=False):
        """Return a template for `value`. An array in it was made while planning, so the plan keeps a read-only copy."""
        cdef Branch branch
        cdef Symbol symbol
        if isinstance(value, Symbol):
            symbol = self.use(<Symbol>value)
            if is_result and symbol.layout is not None and not issubclass(symbol.origin, (ndarray, generic)):
                raise NeedsValues("the result is an argument that was converted to an array")
        elif isinstance(value, list) or isinstance(value, tuple):
            branch = Branch.__new__(Branch)
            branch.kind, branch.items = type(value), [self.capture(item, is_result) for item in value]
            for index, item in enumerate(value):
                if isinstance(item, Symbol) or branch.items[index] is not item:
                    return branch
            return branch if type(value) is list else value
        elif cnp.PyArray_Check(value):
            if is_result:
                raise NeedsValues("the result was computed while planning")
            if cnp.PyArray_ISWRITEABLE(<cnp.ndarray>value):
                value = cnp.PyArray_NewCopy(<cnp.ndarray>value, cnp.NPY_KEEPORDER)
                cnp.PyArray_CLEARFLAGS(<cnp.ndarray>value, cnp.NPY_ARRAY_WRITEABLE)
            self.nbytes += cnp.PyArray_NBYTES(<cnp.ndarray>value)
        return value

    cdef int add(self, Step step, Py_ssize_t nbytes=0) except -1:
        step.ignored = self.ignored
        self.steps.append(step)
        self.nbytes += STEP_BYTES + nbytes
        return 0

    cdef int add_call(self, function, args, dict keywords, results, condition=True) except -1:
        """Record `function(*args, **keywords)`. The symbols in `results` have just been given their slots."""
        cdef Call step = Call.__new__(Call)
        step.function, step.names, step.results = function, tuple(keywords), results
        step.arguments = [self.capture(value) for value in (*args, *keywords.values())]
        step.condition = self.capture(condition)
        return self.add(step)

    cdef int finish(self, object result) except -1:
        cdef Py_ssize_t slot, last
        cdef Step step
        self.result = self.capture(result, True)
        for slot in range(len(self.starts), len(self.last_uses)):
            last = self.last_uses[slot]
            if last < len(self.steps) - 1:
                step = self.steps[last]
                step.frees = (step.frees or []) + [slot]
        self.last_uses = self.overlapping = self.starts = None
        return 0

    cdef object run(self, list frame):
        global engine_ignored_flags
        cdef Step step
        cdef int outer
        for step in self.steps:
            if step.ignored:
                outer = engine_ignored_flags
                engine_ignored_flags |= step.ignored
                try:
                    step.run(frame)
                finally:
                    engine_ignored_flags = outer
            else:
                step.run(frame)
            if step.frees is not None:
                for slot in step.frees:
                    frame[slot] = None
        return filled(self.result, frame)
