"""Read the capsules in which a module that was built with `engine.vec` hands over its loops and reducers."""

cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid

from engine._core.fenv cimport take_flags
from engine._kernels.abi cimport Loop
from engine._kernels.reducer cimport Reducer
from engine._loops.execution cimport report_flags
from engine._loops.grid cimport VECTOR_ROOM

import numpy as np

cnp.import_array()


cdef extern from "engine/vec/exported.h" nogil:
    const int ENGINE_KERNEL_ABI
    const char* ENGINE_LOOP_CAPSULE
    const char* ENGINE_REDUCER_CAPSULE

    cdef struct ExportedLoop:
        Loop loop
        char types[12]

    cdef struct ExportedReducer:
        Reducer whole[2]
        Reducer partial[2]
        double* identity


cdef void* contents(str name, object capsule, const char* kind) except NULL:
    cdef int* found = <int*>PyCapsule_GetPointer(capsule, kind)
    if found[0] != ENGINE_KERNEL_ABI:
        raise ImportError(
            f"{name}: its module was built for version {found[0]} of the engine's kernels, but the installed engine "
            f"has version {ENGINE_KERNEL_ABI}; build the module again"
        )
    return found


def vector_loop(str name, value):
    """Return the types and the address of a formula's loop, or None if `value` is no such loop."""
    if not PyCapsule_IsValid(value, ENGINE_LOOP_CAPSULE):
        return None
    cdef ExportedLoop* found = <ExportedLoop*>contents(name, value, ENGINE_LOOP_CAPSULE)
    return found.types.decode("ascii"), <size_t>found.loop


cdef cnp.ndarray with_room(states):
    """Return a float64 copy of `states` whose rows have the room past their ends that a kernel needs."""
    padded = np.zeros((*states.shape[:states.ndim - 1], states.shape[states.ndim - 1] + VECTOR_ROOM // 8))
    padded[..., :states.shape[states.ndim - 1]] = states
    return padded


@cython.final
cdef class UserReducer:
    """UserReducer(name, capsule)

    Hold a user's reduction kernels. An array of states has a row for each field, as `identity` has an entry.
    """

    cdef ExportedReducer* exported
    cdef readonly tuple identity

    def __cinit__(self, str name, capsule):
        if not PyCapsule_IsValid(capsule, ENGINE_REDUCER_CAPSULE):
            raise TypeError(f"{name}: reducer must come from `reducer` of engine.vec, not {type(capsule).__name__}")
        self.exported = <ExportedReducer*>contents(name, capsule, ENGINE_REDUCER_CAPSULE)
        self.identity = tuple([self.exported.identity[field] for field in range(self.exported.whole[0].fields)])

    def address(self, bint is_float64, bint is_partial):
        """Return the address of the Reducer for float32 or float64 elements."""
        return <size_t>(&self.exported.partial[is_float64] if is_partial else &self.exported.whole[is_float64])

    def merge(self, parts):
        """Return the array of states that results from merging a stack of them."""
        cdef const Reducer* reducer = &self.exported.whole[1]
        cdef cnp.ndarray padded = with_room(parts)
        cdef Py_ssize_t part, n = parts.shape[2]
        for part in range(1, len(parts)):
            reducer.merge(reducer, padded.data, padded.data + part * padded.strides[0], padded.strides[1], n)
        return padded[0, :, :n]

    def finish(self, str name, states, double count):
        """Return the results of an array of states, and report floating-point errors under `name`."""
        cdef cnp.ndarray padded = with_room(states)
        cdef Py_ssize_t n = states.shape[1]
        take_flags()
        self.exported.whole[1].finish(padded.data, padded.strides[0], n, count, 0)
        report_flags(name)
        return padded[0, :n]
