from engine._kernels.abi cimport Loop
from engine._loops.operands cimport Iter
from engine._loops.resolution cimport Resolution


cdef int check_guard(const Iter* it, Resolution resolution, str name) except -1
cdef int report_flags(str name) except -1
cdef int execute(const Iter* it, Loop loop, void* context, Py_ssize_t grain, str name) except -1
cdef int compute(Iter* it, Resolution resolution, Py_ssize_t grain, str name) except -1
cdef int compute_in_python(const Iter* it, Resolution resolution, Py_ssize_t grain, object function) except -1
