from engine._core.plan cimport Plan, Step
from engine._loops.operands cimport Iter
from engine._loops.resolution cimport Resolution


cdef class IteratorStep(Step):
    cdef str name
    cdef Resolution resolution
    cdef bytes saved
    cdef list sources  # for each operand: its symbol, its constant array, or None for a Python scalar

    cdef int save(self, Plan plan, Iter* it, list arrays) except -1
    cdef void restore(self, Iter* it, list frame) noexcept


cdef class ForEach(IteratorStep):
    pass
