cdef class Reach:
    cdef readonly dict codes  # by the id of each of the user's code objects, its bytecode.Facts
    cdef readonly str obstacle  # why the function must get no proxies, or ""
    cdef readonly bint has_stores  # it assigns to an attribute, an item or a global
    cdef bint catches_warnings
    cdef list arrays, holders, pending
    cdef dict seen
    cdef set names
    cdef str package

    cdef int visit(self, value) except -1
    cdef bint note_library(self, module_name) except -1
    cdef bint is_user_s(self, function) except -1
    cdef int visit_function(self, function) except -1
    cdef int add_code(self, code, namespace) except -1
    cdef int visit_class(self, kind) except -1
    cdef int visit_instance(self, value) except -1
    cdef int visit_compiled(self, function) except -1
