"""Define what a call of a fused function records: nodes, the buffers that they fill, and the handles of proxies.

Note [Deferred work]
A Buffer stands for the memory of one array of the program. It is lazy while a Node holds its contents in place of
values. Only the making of new arrays is deferred. A write into memory runs at its statement, after every lazy buffer
that reads this memory has been computed, so nodes need no order and an exception finds all earlier writes done.

That needs the recorder to see each write. It does while the program reaches a buffer through proxies alone. Any other
array is exposed, and a node that reads one has a copy, or is VOLATILE and must be computed before the next statement.
A buffer that is lent to other code is exposed until the references to it are back where they were. The recorder's own
views do not count among those, since their base is a list.

Note [Proxies and threads]
Another thread can get at a proxy, through an attribute or a global. So every way into the recorder, the death of a
Handle or a Buffer included, enters a critical section on `guard`, and only then tests whether a value is a proxy. That
stands in for the GIL: kernels, the user's code and calls on small arrays run outside it. A window's own lock keeps
other threads out of its graph while a kernel runs.
"""

cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_DECREF, Py_INCREF

from engine._core.allocator cimport new_array

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    alignas(8) static thread_local char engine_fusing[16];
    #define engine_new_object(kind, args) (kind)->tp_new(kind, args, nullptr)
    #ifdef Py_GIL_DISABLED
    // The section starts while the reference count is still 0. Cython raises that before it calls `__dealloc__`.
    template <int Number> static void engine_guard_dealloc(PyTypeObject* kind, PyObject* guard) {
        static const destructor dealloc = kind->tp_dealloc;
        static PyObject* const held = Py_NewRef(guard);
        kind->tp_dealloc = [](PyObject* value) {
            Py_BEGIN_CRITICAL_SECTION(held);
            dealloc(value);
            Py_END_CRITICAL_SECTION();
        };
    }
    #define engine_guard_deallocs(first, second, guard) \
        (engine_guard_dealloc<0>(first, guard), engine_guard_dealloc<1>(second, guard))
    #define engine_allow_borrowing PyUnstable_EnableTryIncRef
    #define engine_take_if_alive PyUnstable_TryIncRef
    #else
    #define engine_guard_deallocs(first, second, guard)
    #define engine_allow_borrowing(value)
    #define engine_take_if_alive(value) (Py_INCREF(value), 1)
    #endif
    """
    void guard_deallocs "engine_guard_deallocs"(PyTypeObject*, PyTypeObject*, object guard)
    void allow_borrowing "engine_allow_borrowing"(object)  # lets `alive_at` find it from any thread
    bint take_if_alive "engine_take_if_alive"(PyObject*)
    char engine_fusing[16]
    object new_object "engine_new_object"(PyTypeObject* kind, tuple args)
    object PyArray_NewFromDescr(void* kind, cnp.dtype, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, void*)
    tuple PyArray_IntTupleFromIntp(int, Py_ssize_t*)
    int PyArray_Type
    Py_ssize_t Py_REFCNT(PyObject*)

cdef enum:
    READ_COST = 3  # of an element from memory, where a cheap op costs 1
    MAX_COUNT = 1 << 20

cdef long long last_mark = 0
guard = object()
guard_deallocs(<PyTypeObject*>Buffer, <PyTypeObject*>Handle, guard)


@cython.final
@cython.no_gc
cdef class Limits:
    """Hold the thresholds, which asv_bench/benchmarks/fusion.py measures, and which tests lower.

    `min_size` is the fewest elements, of 8 bytes, of an array that gets a proxy. An exposed array of up to
    `copied_bytes` is copied, so that work on it can wait. A strip has at least `strip_bytes` of the widest array.
    """


limits = Limits()
limits.min_size, limits.copied_bytes, limits.strip_bytes = 1 << 16, 1 << 15, 1 << 20
LIMITS = limits


cdef Thread* this_thread() noexcept:
    return <Thread*>engine_fusing


cdef list alive_at(addresses):
    """Return the Buffers or Handles at these addresses, but for those that another thread is about to free."""
    cdef PyObject* value
    cdef list found = []
    for address in addresses:
        value = <PyObject*><size_t>address
        if take_if_alive(value):
            found.append(<object>value)
            Py_DECREF(<object>value)
    return found


cdef Py_ssize_t product(tuple shape) except -1:
    cdef double size = 1
    for length in shape:
        size *= <Py_ssize_t>length
    return <Py_ssize_t>min(size, 1e18)


cdef tuple shape_of(cnp.ndarray array):
    return PyArray_IntTupleFromIntp(array.ndim, <Py_ssize_t*>array.shape)


cdef tuple strides_unless_c(cnp.ndarray array):
    """Return an array's strides, or None if they never grow from one axis to the next."""
    cdef Py_ssize_t step, last = -1
    cdef int dim
    for dim in range(array.ndim):
        step = abs(array.strides[dim])
        if array.shape[dim] > 1 and step:
            if 0 <= last < step:
                return (<object>array).strides
            last = step
    return None


cdef cnp.ndarray view_at(cnp.ndarray model, char* data, int ndim, Py_ssize_t* shape, Py_ssize_t* strides, base):
    """Return a view with the dtype and the writeability of `model`."""
    Py_INCREF(model.descr)
    cdef int flags = cnp.PyArray_FLAGS(model) & cnp.NPY_ARRAY_WRITEABLE
    cdef cnp.ndarray view = PyArray_NewFromDescr(&PyArray_Type, model.descr, ndim, shape, strides, data, flags, NULL)
    cnp.set_array_base(view, base)
    return view


cdef cnp.ndarray same_view(cnp.ndarray model, base):
    return view_at(model, model.data, model.ndim, <Py_ssize_t*>model.shape, <Py_ssize_t*>model.strides, base)


cdef class KernelFields:
    """Hold the fields of a stages.Kernel that the recorder reads at every op."""


@cython.final
@cython.no_gc
cdef class Node:
    """Hold one value of the deferred work."""


cdef Node scalar_node(value):
    cdef Node node = Node.__new__(Node)
    node.kind, node.value, node.dtype, node.shape, node.inputs = SCALAR, value, type(value), (), ()
    node.size = node.leaves = 1
    return node


cdef int become_array(Node node, array, Buffer source) except -1:
    node.kind, node.value, node.source, node.inputs = ARRAY, array, source, ()
    node.traits, node.ops, node.leaves, node.cost = 0, 0, 1, 0
    return 0


cdef Node array_node(array, Buffer source):
    cdef Node node = Node.__new__(Node)
    become_array(node, array, source)
    if cnp.PyArray_Check(array):
        node.dtype, node.strides = (<cnp.ndarray>array).descr, strides_unless_c(<cnp.ndarray>array)
        node.shape = source.shape if source is not None and array is source.array else shape_of(<cnp.ndarray>array)
    else:
        node.dtype, node.shape = array.dtype, array.shape
    node.size = product(node.shape)
    return node


cdef Node pending_node(Buffer source, cnp.ndarray view):
    cdef Node node = Node.__new__(Node), contents = source.node
    node.kind, node.value, node.source, node.inputs = PENDING, view, source, ()
    node.dtype, node.shape = (source.dtype, source.shape) if view is None else (view.descr, shape_of(view))
    node.strides = source.strides if view is None else strides_unless_c(view)
    node.size, node.traits = product(node.shape), WAITING | contents.traits & (VOLATILE | IN_STRIPS)
    node.ops, node.leaves = contents.ops, 1
    return node


cdef Node computed_node(Kind kind, value, dtype, tuple shape, tuple inputs):
    cdef Node node = Node.__new__(Node), each
    node.kind, node.value, node.dtype, node.shape, node.inputs = kind, value, dtype, shape, inputs
    node.size, node.ops, node.cost = product(shape), 1, (<KernelFields>value).cost if kind == ELEMENTWISE else 1
    node.traits = IN_STRIPS if kind == ROWS else 0
    for each in inputs:
        node.traits |= each.traits & INHERITED
        node.ops, node.leaves = min(node.ops + each.ops, <int>MAX_COUNT), min(node.leaves + each.leaves, <int>MAX_COUNT)
        node.cost += READ_COST if each.kind != ELEMENTWISE and each.size == node.size else each.cost
    node.cost = min(node.cost, <int>MAX_COUNT)
    return node


cdef int visit(Node node, bint through_pending, list found, long long mark) except -1:
    if node.mark == mark:
        return 0
    node.mark = mark
    if node.kind == PENDING and node.source.node is None:
        array = node.source.array if node.value is None else node.value
        become_array(node, array, node.source)
    if node.kind == PENDING and through_pending:
        visit(node.source.node, True, found, mark)
    for each in node.inputs:
        visit(<Node>each, through_pending, found, mark)
    found.append(node)
    return 0


cdef list walk(list roots, bint through_pending):
    """Return the nodes that the roots need, each after its inputs."""
    global last_mark
    cdef list found = []
    cdef long long mark = last_mark + 1
    last_mark = mark
    for root in roots:
        visit(<Node>root, through_pending, found, mark)
    return found


@cython.final
@cython.no_gc
cdef class Buffer:
    """Stand for the memory of one array. See Note [Deferred work]."""

    def __dealloc__(self):
        if self.node is not None:
            self.node.owner = NULL
            self.window.pending.pop(<size_t><void*>self, None)
        if self.is_orphan:
            self.window.orphans -= 1


cdef Buffer lazy_buffer(Window window, Node node):
    cdef Buffer buffer = Buffer.__new__(Buffer)
    buffer.window, buffer.dtype, buffer.shape, buffer.size = window, node.dtype, node.shape, node.size
    buffer.node, buffer.strides, node.owner = node, node.strides, <PyObject*>buffer
    allow_borrowing(buffer)
    window.pending[<size_t><void*>buffer] = None
    return buffer


cdef Buffer real_buffer(Window window, value):
    """Return a buffer for an ndarray that nothing else refers to, for an argument, or for a meta or Dask array."""
    cdef Buffer buffer = Buffer.__new__(Buffer)
    buffer.window = window
    fill(buffer, value)
    return buffer


cdef int fill(Buffer buffer, value) except -1:
    """Give a buffer an array that has been made for it."""
    value = cnp.PyArray_FROM_O(value) if cnp.PyArray_IsAnyScalar(value) else value
    buffer.dtype, buffer.shape = value.dtype, value.shape
    buffer.size = product(buffer.shape)
    if cnp.PyArray_Check(value):
        buffer.root = [value]
        buffer.array, buffer.strides = same_view(<cnp.ndarray>value, buffer.root), strides_unless_c(<cnp.ndarray>value)
    else:
        buffer.foreign = value
    return 0


cdef cnp.ndarray memory_of(Buffer buffer):
    """Return a buffer's array. That of a lazy one is allocated at first need, and does not have its values yet."""
    cdef Py_ssize_t extents[2][64]
    cdef int dim
    if buffer.array is None:
        if buffer.size > (1LL << 62) // buffer.dtype.itemsize:
            raise MemoryError(f"{buffer.window.name}: an array of shape {buffer.shape} is too large")
        for dim in range(len(buffer.shape)):
            extents[0][dim], extents[1][dim] = buffer.shape[dim], 0 if buffer.strides is None else buffer.strides[dim]
        buffer.root = [new_array(
            buffer.dtype, len(buffer.shape), extents[0], <Py_ssize_t*>NULL if buffer.strides is None else extents[1],
            buffer.size * buffer.dtype.itemsize,
        )]
        buffer.array = same_view(<cnp.ndarray>buffer.root[0], buffer.root)
    return buffer.array


cdef Node take_contents(Buffer buffer):
    cdef Node node = buffer.node
    node.owner = NULL
    buffer.node = None
    del buffer.window.pending[<size_t><void*>buffer]
    return node


cdef int finish(Buffer buffer) except -1:
    """Note that a lazy buffer has its values now. The nodes that use its contents read them from here on."""
    become_array(take_contents(buffer), buffer.array if buffer.foreign is None else buffer.foreign, buffer)
    note_if_orphan(buffer)
    return 0


cdef int abandon(Buffer buffer) except -1:
    """Drop the contents of a lazy buffer that the program will never read."""
    buffer.is_abandoned = True
    take_contents(buffer)
    return 0


cdef void note_if_orphan(Buffer buffer) noexcept:
    """Count a buffer whose memory only nodes keep alive, and which NumPy would have freed."""
    if not (buffer.proxies or buffer.is_orphan or buffer.is_argument) and buffer.node is None:
        if buffer.size >= limits.min_size:
            buffer.is_orphan = True
            buffer.window.orphans += 1


cdef inline Py_ssize_t references_to(Buffer buffer, bint is_base) noexcept:
    cdef PyObject* array = <PyObject*>buffer.root[0]
    array = cnp.PyArray_BASE(<cnp.ndarray>array) if is_base else array
    return Py_REFCNT(array) if array else 0


cdef object lend_root(Buffer buffer):
    """Return the array that the program would have, for code that is not the recorder's."""
    cdef Buffer other
    if not buffer.window.has_lent:  # for all arguments at once, as a view of one may count for another's base
        buffer.window.has_lent = True
        for other in buffer.window.given:
            if other.array is not None:
                other.references[0], other.references[1] = references_to(other, False), references_to(other, True)
    if not (buffer.was_lent or buffer.is_argument):
        buffer.references[0], buffer.references[1] = 1, references_to(buffer, True)
    buffer.was_lent = True
    return buffer.root[0]


cdef bint is_lent(Buffer buffer) noexcept:
    return buffer.is_pinned or buffer.was_lent and (
        references_to(buffer, False) > buffer.references[0] or references_to(buffer, True) > buffer.references[1]
    )


cdef bint is_exposed(Buffer buffer) except -1:
    """Return whether other code can write into a buffer's memory."""
    for other in buffer.window.given if buffer.is_shared else ():
        if (<Buffer>other).is_shared and is_lent(<Buffer>other):
            return True
    return is_lent(buffer)


@cython.no_gc
cdef class Handle:
    """Hold the fields of a proxy, which proxy.pyx gives its behaviour."""

    def __dealloc__(self):
        detach(self)


cdef Handle new_handle(Buffer buffer, cnp.ndarray view):
    cdef Handle handle = <Handle>new_object(proxy_type, ())
    allow_borrowing(handle)
    rebind(handle, buffer)
    handle.view = view
    return handle


cdef int rebind(Handle handle, Buffer buffer) except -1:
    detach(handle)
    buffer.window.handles[<size_t><void*>handle] = None
    handle.buffer = buffer
    buffer.proxies += 1
    return 0


cdef int detach(Handle handle) except -1:
    cdef Buffer buffer = handle.buffer
    if buffer is not None:
        buffer.window.handles.pop(<size_t><void*>handle, None)
        buffer.proxies -= 1
        note_if_orphan(buffer)
        handle.buffer = handle.view = None
    return 0


@cython.final
@cython.no_gc
cdef class Window:
    """Hold the state of one call of a fused function. Most of it is made when the first large array appears."""
