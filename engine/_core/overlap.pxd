cimport numpy as cnp


cdef bint bounds_overlap(cnp.ndarray a, cnp.ndarray b) noexcept
cpdef bint may_overlap(cnp.ndarray a, cnp.ndarray b) except -1
cpdef bint may_overlap_itself(cnp.ndarray array) noexcept
cdef bint is_same_view(cnp.ndarray a, cnp.ndarray b) noexcept
cpdef cnp.ndarray compact_copy(cnp.ndarray array)
