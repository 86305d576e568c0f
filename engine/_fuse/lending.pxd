cimport numpy as cnp
from cpython.object cimport PyObject

from engine._fuse.graph cimport Handle, Window


cdef bint can_morph

cdef bint is_fresh(PyObject* array) noexcept
cdef bint can_have_proxy(value) except -1
cdef bint is_large(Window window, cnp.ndarray array) noexcept
cdef list handles_in(value, int depth)
cpdef object replaced(value, dict others, bint in_place=*, int depth=*)
cdef Handle adopt(Window window, array)
cdef object lend(value, str reason)
cdef object lend_to_python(value, str reason)
cdef object viewed_by(handle, function, tuple args, dict kwargs)
cdef object call_now(Window window, function, route, op, tuple args, dict kwargs, bint may_write, bint makes_proxies)
cdef object taken(Window window, holder, list handles, list values)
cdef bint morph(value) except -1
