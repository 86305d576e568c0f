"""Piecewise polynomials from tools/fit/pieces.py. See Note [Rows, not columns] in piecewise.h."""
from engine._kernels.vec cimport Table, Vec


cdef extern from "engine/_kernels/vec/piecewise.h" namespace "vec" nogil:
    cdef cppclass Pieces:
        pass
    # Any argument is safe. NaN gives NaN, and others outside the fitted range give values without meaning.
    Vec[T] piecewise[T](Vec[T], Pieces)
    # The float64 entries of a plain table, for series that `polynomial` cannot sum.
    const double* entries(Table)
