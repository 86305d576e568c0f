cimport numpy as cnp

from engine._fuse.graph cimport Buffer, Handle, Node, Window


cdef bint is_operand(Window window, value) except -1
cdef Node operand(Window window, value)
cdef Node exposed_node(cnp.ndarray array)
cdef Node combined(Window window, kernel, list inputs, tuple shape)
cdef Node cast(Window window, Node node, cnp.dtype dtype)
cdef Node kept(Window window, Node node)
cdef Handle deferred(Window window, Node node)
cdef bint prepare_target(Window window, target, tuple shape) except -1
cdef int store(Window window, target, Node node) except -1
cdef bint broadcasts_to(tuple shape, tuple target) except -1
cdef tuple shape_of_operand(value)
cdef object record_elementwise(Window window, op, tuple values, tuple keywords, out, bint is_quiet)
cdef object record_copy(Window window, value, cnp.dtype dtype, bint in_c_order)
cdef object record_roll(Window window, value, shift, axis)
cdef object record_along(Window window, op, twin, tuple args, dict kwargs)
