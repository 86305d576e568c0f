cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_integer(value) (PyLong_CheckExact(value) || PyArray_IsScalar(value, Integer))
    """
    bint is_integer "engine_is_integer"(object)

cdef enum Kind:
    SCALAR  # a Python number
    ARRAY  # memory that has its values
    PENDING  # a buffer, or a view of one, that an earlier launch will fill
    ELEMENTWISE
    ROWS  # see rows.py
    SELECTION  # the elements of an array where a mask is true

# Traits of a node. All but the last two pass to the nodes that use it.
cdef enum:
    VOLATILE = 1  # it reads an array that can change unseen
    ROLLED = 2
    IN_STRIPS = 4  # it needs a ROWS node, so its first axis must stay that node's
    WAITING = 8  # it has a PENDING node
    FAILING = 16  # an op may refuse a value. It is VOLATILE too, so that the error comes within its statement.
    INHERITED = 31
    LITERAL = 32  # a number in the function's code, which a stage may embed
    WHOLE = 64  # a gather's table, which is never cut into strips

# A stage's inputs and outputs together must fit an iterator.
cdef enum:
    MAX_INPUTS = 24
    MAX_OUTPUTS = 6
    MAX_OPS = 128


@cython.final
@cython.no_gc
cdef class Limits:
    cdef public Py_ssize_t min_size, copied_bytes, strip_bytes


cdef class KernelFields:
    cdef public object op, dtype
    cdef public int cost, outputs
    cdef public bint is_guarded, can_fail, is_copy
    cdef public double least, most  # the Python numbers that every loop dtype takes with no error or warning


@cython.final
@cython.no_gc
cdef class Node:
    cdef Kind kind
    cdef object value  # the number, the array, the view or None, the Kernel, or the op of rows.py
    cdef object dtype  # or a number's type
    cdef tuple shape, inputs
    cdef tuple strides  # of the array that it stands for, or None if its axes are in C order
    cdef tuple shifts  # by which an ARRAY is rolled along each axis, or None
    cdef Buffer source  # that an ARRAY or PENDING node reads
    cdef PyObject* owner  # the Buffer whose contents it is, or null
    cdef Py_ssize_t size
    cdef int traits, ops, leaves, cost  # the last three count a shared node at each use
    cdef long long mark
    cdef int place


@cython.final
@cython.no_gc
cdef class Buffer:
    cdef Window window
    cdef Node node  # its contents, until they are computed
    cdef cnp.ndarray array  # the recorder's own view of its memory, once it has any
    cdef list root  # holds the ndarray that the program would have. The base of `array` and of its views.
    cdef object foreign  # a meta or Dask array, in place of memory
    cdef cnp.dtype dtype
    cdef tuple shape, strides
    cdef str label
    cdef Py_ssize_t size, pushed  # the elements that views have computed for themselves
    cdef Py_ssize_t references[2]  # to the root and to its base, before it was lent
    cdef int proxies, dead, uses
    cdef long long stamp  # at which `dead` was counted
    cdef bint is_argument, is_shared, was_lent, is_pinned, is_orphan, is_abandoned, is_kept


@cython.no_gc
cdef class Handle:
    cdef Buffer buffer
    cdef cnp.ndarray view  # or None for the whole buffer
    cdef bint is_scalar
    cdef object __weakref__
    cdef char room[96]  # for the fields of the ndarray that it becomes


@cython.final
@cython.no_gc
cdef class Window:
    cdef Window outer
    cdef object function, arguments, filters, lock
    cdef object facts  # of the code of the last site
    cdef str name
    cdef Py_ssize_t min_size
    cdef dict codes, pending, handles  # the last two have the addresses of Buffers and Handles as keys
    cdef list given  # the buffers of the arguments
    cdef list originals  # each argument whose proxy has morphed, after the view that this has become
    cdef int orphans, composites
    cdef int small_uses  # of proxies' elements and small views, since an op was last recorded
    cdef bint is_searched, has_lent, is_direct, must_record, is_mixed, is_caching
    cdef tuple mode
    cdef PyObject* operands[4]  # the proxies that the running call has got from the user's code
    cdef Py_ssize_t holders[4]  # the references to each, beside the interpreter's stack
    cdef public object observer  # see observers.py
    cdef public bint is_described  # there are meta or Dask arrays


cdef struct Thread:
    PyObject* window  # owned
    int busy  # the recorder itself is calling NumPy

cdef object guard  # see Note [Proxies and threads] in graph.pyx
cdef Limits limits
cdef PyTypeObject* proxy_type

cdef Thread* this_thread() noexcept
cdef list alive_at(addresses)
cdef Py_ssize_t product(tuple shape) except -1
cdef tuple shape_of(cnp.ndarray array)
cdef tuple strides_unless_c(cnp.ndarray array)
cdef cnp.ndarray view_at(cnp.ndarray model, char* data, int ndim, Py_ssize_t* shape, Py_ssize_t* strides, base)
cdef cnp.ndarray same_view(cnp.ndarray model, base)

cdef Node scalar_node(value)
cdef Node array_node(array, Buffer source)
cdef Node pending_node(Buffer source, cnp.ndarray view)
cdef Node computed_node(Kind kind, value, dtype, tuple shape, tuple inputs)
cdef list walk(list roots, bint through_pending)

cdef Buffer lazy_buffer(Window window, Node node)
cdef Buffer real_buffer(Window window, value)
cdef cnp.ndarray memory_of(Buffer buffer)
cdef int fill(Buffer buffer, value) except -1
cdef int finish(Buffer buffer) except -1
cdef int abandon(Buffer buffer) except -1
cdef object lend_root(Buffer buffer)
cdef bint is_exposed(Buffer buffer) except -1

cdef Handle new_handle(Buffer buffer, cnp.ndarray view)
cdef int rebind(Handle handle, Buffer buffer) except -1
cdef int detach(Handle handle) except -1


cdef inline bint is_proxy(object value) noexcept:
    return (<PyObject*>value).ob_type == proxy_type


cdef inline tuple shape_behind(Handle handle):
    return handle.buffer.shape if handle.view is None else shape_of(handle.view)


cdef inline cnp.dtype dtype_behind(Handle handle):
    return handle.buffer.dtype if handle.view is None else handle.view.descr


cdef inline Py_ssize_t size_behind(Handle handle) noexcept:
    return handle.buffer.size if handle.view is None else cnp.PyArray_SIZE(handle.view)
