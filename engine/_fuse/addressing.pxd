cimport numpy as cnp

from engine._fuse.graph cimport Buffer, Node


cdef Node rebuilt(Node root, tuple shape, dict made)
cdef Node viewed(Buffer buffer, cnp.ndarray view)
cdef bint keeps_rows(Buffer buffer, cnp.ndarray view) except -1
cdef Node rolled(Node root, tuple shifts)
