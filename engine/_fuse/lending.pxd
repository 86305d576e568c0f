from cpython.object cimport PyObject

from engine._fuse.graph cimport Handle, Window


cdef bint can_morph

cdef bint is_fresh(PyObject* array) noexcept
cdef Handle adopt(Window window, array)
cdef object lend(Handle handle, str reason)
cdef object lend_to_python(Handle handle, str reason)
cdef object viewed_by(Handle handle, function, tuple args, dict kwargs)
cdef object call_now(Window window, function, route, op, tuple args, dict kwargs, bint may_write, bint makes_proxies)
cdef object taken(Window window, holder, list handles, list values)
cdef bint morph(Handle handle) except -1
