cimport numpy as cnp

from engine._core.plan cimport Plan, Symbol


cdef class ArraySymbol(Symbol):
    cdef ArraySymbol viewed(self, cnp.ndarray layout)


cdef ArraySymbol new_placeholder(Plan plan, cnp.ndarray like, type origin)
cdef ArraySymbol allocated(Plan plan, cnp.ndarray layout, type origin)
cdef Symbol new_value(Plan plan)
cdef cnp.ndarray layout_of(object array)
cdef Plan plan_among(object arrays)
