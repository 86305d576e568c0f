"""Let Tensor's operators write over a temporary operand, as NumPy's do for plain arrays in `a + b + c`.

A reference count alone does not show that an operand is a temporary, because compiled code may pass its only reference
to an operator and use it again. So the operator must also have been called by the interpreter's own instruction: its C
stack must be the one that was learnt from a Python expression.
"""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_DECREF, Py_INCREF, Py_XDECREF
from libc.string cimport memcmp

from engine._core.references cimport is_owned_by_stack

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #include <unwind.h>
    static __attribute__((noinline)) int engine_read_stack(void** addresses, int most) {
        struct Walk { void** addresses; int count, most; } walk = {addresses, 0, most};
        _Unwind_Backtrace([](_Unwind_Context* context, void* state) {
            Walk* walk = (Walk*)state;
            walk->addresses[walk->count++] = (void*)_Unwind_GetIP(context);
            return walk->count < walk->most ? _URC_NO_REASON : _URC_END_OF_STACK;
        }, &walk);
        return walk.count;
    }
    """
    int read_stack "engine_read_stack"(void** addresses, int most)
    Py_ssize_t Py_REFCNT(object)
    ctypedef struct Fields "PyArrayObject_fields":
        PyObject* base
        PyObject* mem_handler
        int flags

cdef int OWNED = cnp.NPY_ARRAY_OWNDATA | cnp.NPY_ARRAY_WRITEABLE


cdef void pass_ownership(cnp.ndarray owner, cnp.ndarray view) noexcept:
    """Make a new view of all of a numeric array the owner of the data, and that array a view of it."""
    cdef Fields* old = <Fields*>owner
    cdef Fields* new = <Fields*>view
    if old.flags & OWNED != OWNED or old.base or new.base != <PyObject*>owner or Py_REFCNT(owner) < 2:
        return
    if cnp.PyArray_ISNUMBER(owner) and cnp.PyArray_NBYTES(owner) == cnp.PyArray_NBYTES(view):
        old.flags, new.flags = old.flags & ~cnp.NPY_ARRAY_OWNDATA, new.flags | cnp.NPY_ARRAY_OWNDATA
        old.mem_handler, new.mem_handler = new.mem_handler, old.mem_handler
        old.base, new.base = <PyObject*>view, <PyObject*>NULL
        Py_INCREF(view)
        Py_XDECREF(<PyObject*>owner)


cdef bint is_temporary(PyObject* operand, Py_ssize_t references) noexcept:
    """Return whether an operand has just so many references: the stack's own, and those of the method's call."""
    if Py_REFCNT(<object>operand) != references:
        return False
    for _ in range(references - 1):  # Python's test allows no other reference
        Py_DECREF(<object>operand)
    cdef bint is_owned = is_owned_by_stack(operand)
    for _ in range(references - 1):
        Py_INCREF(<object>operand)
    return is_owned


@cython.final
cdef class Reuse:
    """Reuse(ufunc, is_reflected)

    Decide for one of Tensor's operators whether an operand may take the result. None may before `learn`.
    """

    def __cinit__(self, ufunc, bint is_reflected):
        self.ufunc, self.is_reflected = ufunc, is_reflected

    def learn(self, by_expression, by_function):
        """Learn a stack from two functions that apply the operator to temporaries. No other thread may use it yet.

        One has the operator in an expression, and one calls the function of the `operator` module. The first frame in
        which their stacks differ is the interpreter's loop.
        """
        self.is_learning = True
        by_expression()
        cdef Callers found = self.seen
        by_function()
        self.is_learning = False
        for place in range(min(found.count, self.seen.count) if self.stacks < MAX_STACKS else 0):
            if found.addresses[place] != self.seen.addresses[place]:
                found.count = place + 1
                self.expected[self.stacks] = found
                self.stacks, self.depth = self.stacks + 1, max(self.depth, found.count)
                return

    cdef int operand_to_overwrite(self, cnp.ndarray array, object other) except -1:
        """Return 1 if the result may go into the method's own array, 2 if into the other operand, and else 0."""
        cdef Callers callers
        cdef const Callers* known
        cdef Py_ssize_t references = self.expected[0].references
        cdef int index, choice = 0
        callers.references = Py_REFCNT(array)
        if not self.is_learning:
            if is_temporary(<PyObject*>array, references):
                choice = self.can_hold_result(array, other, not self.is_reflected)
            if not choice and type(other) is type(array) and is_temporary(<PyObject*>other, references):
                choice = 2 * self.can_hold_result(<cnp.ndarray>other, array, self.is_reflected)
            if not choice:
                return 0
        callers.count = read_stack(callers.addresses, MAX_FRAMES if self.is_learning else self.depth)
        if self.is_learning:
            self.seen = callers
        for index in range(self.stacks):
            known = &self.expected[index]
            if callers.count >= known.count:
                if memcmp(callers.addresses, known.addresses, known.count * sizeof(void*)) == 0:
                    return choice
        return 0

    cdef bint can_hold_result(self, cnp.ndarray array, object other, bint is_left) except -1:
        """Return whether `array` owns its data, and has the dtype, the shape and the layout of NumPy's result."""
        if cnp.PyArray_FLAGS(array) & OWNED != OWNED or not cnp.PyArray_ISNUMBER(array):
            return False
        if cnp.PyArray_Check(other) and (<cnp.ndarray>other).ndim:
            if not cnp.PyArray_SAMESHAPE(array, <cnp.ndarray>other):
                return False
            # NumPy reuses the right operand only of a commutative operator, and those are the ones with an identity.
            if not is_left and self.ufunc.identity is None and (<object>array).strides != other.strides:
                return False
        kinds = array.descr, np.dtype(bool) if type(other) is bool else getattr(other, "dtype", type(other))
        try:
            return self.ufunc.resolve_dtypes((*(kinds if is_left else kinds[::-1]), None))[2] is array.descr
        except TypeError:
            return False
