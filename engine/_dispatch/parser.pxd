from cpython.object cimport PyObject


cdef enum:
    MAX_PARAMETERS = 255

# How a call path treats an argument. Each type of the schema maps to one of these.
cdef enum Role:
    SETTING  # plans depend on its value
    ARRAY  # converted as by `np.asarray`
    OPERAND  # likewise, but a Python scalar stays one, and is a setting
    OPERANDS  # a list or a tuple of those
    INDEX  # an operand or a slice, or a tuple of those
    TERMS  # a tuple of arrays, in which a str, a list or a tuple is a setting
    OUT  # an ndarray, or a tuple of those and None
    OPAQUE  # handed to a plan's steps as it is

cdef extern from "Python.h":
    """
    static void engine_enable_vectorcall(PyObject* type, Py_ssize_t offset) {
        ((PyTypeObject*)type)->tp_vectorcall_offset = offset;
        ((PyTypeObject*)type)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void engine_enable_vectorcall(object kind, Py_ssize_t offset)
    Py_ssize_t PyVectorcall_NARGS(size_t)
    object PyVectorcall_Call(object, object, object)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* names)


cdef class Parser:
    cdef str name
    cdef readonly tuple names
    cdef tuple defaults
    cdef int count, positional, positional_only
    cdef int declared  # the parameters from here on stand for `**keywords`, and have no default
    cdef int last_required
    cdef int gathered  # the index of `*args`, or -1
    cdef bytes roles, written, required

    cdef object bind(self, PyObject** args, Py_ssize_t given, PyObject** keywords, PyObject* names, PyObject** values)
    cdef tuple gather(self, PyObject** args, Py_ssize_t given, PyObject** values)
    cdef int refuse(self, dict unknown) except -1
    cdef int position(self, object name) except -2
