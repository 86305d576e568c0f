"""Tell from reference counts that nothing else holds an object, on each version of Python."""

from cpython.object cimport PyObject


cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030E0000
    #define engine_is_unique PyUnstable_Object_IsUniquelyReferenced
    #define engine_is_owned_by_stack PyUnstable_Object_IsUniqueReferencedTemporary
    #else
    #define engine_is_unique(value) (Py_REFCNT(value) == 1)
    #define engine_is_owned_by_stack(value) 1
    #endif
    """
    bint is_unique "engine_is_unique"(PyObject*)  # the caller's reference is the only one
    # For an operand of the running instruction that has one reference. From Python 3.14 on, that may be a variable's,
    # which the interpreter's stack only borrows.
    bint is_owned_by_stack "engine_is_owned_by_stack"(PyObject*)
