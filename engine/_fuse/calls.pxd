from cpython.object cimport PyObject

from engine._accelerate.route cimport Route
from engine._fuse.graph cimport Window


cdef tuple gather(Window window, site, PyObject** args, Py_ssize_t count, bint is_direct)
cdef object record_numpy_call(Window window, site, function, Route route, tuple args, dict kwargs)
cdef object call_numpy(Window window, site, function, Route route, tuple args, dict kwargs)
cdef object call_op(Window window, site, op, tuple args, dict kwargs)
cdef object get_item(Window window, site, array, index)
cdef int set_item(Window window, site, array, index, value) except -1
cdef object finished(Window window, site, result)
cdef void forget_operands(Window window, site) noexcept
cdef bint is_basic(index) except -1
cdef object layout_of(value)
