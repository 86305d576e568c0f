"""Give the arrays behind proxies to code that runs at once, and take its results back.

A proxy that must outlive its call, or that a library inspects, becomes its ndarray in place: the object gets the
fields and the type of a real one. Every reference to it then leads to an array that compiled code accepts.
"""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_DECREF
from cpython.tuple cimport PyTuple_Check

from engine._accelerate.route cimport is_plain_array
from engine._core.overlap cimport bounds_overlap
from engine._core.references cimport is_unique
from engine._core.sharing cimport unshared
from engine._fuse.graph cimport (
    Buffer, detach, is_exposed, is_proxy, lend_root, memory_of, new_handle, real_buffer, same_view, this_thread,
)
from engine._fuse.scheduler cimport compute, compute_one, settle_readers

from engine._core import dtypes

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #include <cstring>
    #include <weakrefobject.h>
    static PyObject** engine_weak_list(PyObject* value) {
        return (PyObject**)((char*)value + Py_TYPE(value)->tp_weaklistoffset);
    }
    static bool engine_can_morph(PyTypeObject* kind) {
        return kind->tp_basicsize >= PyArray_Type.tp_basicsize && !PyType_IS_GC(&PyArray_Type) && !PyType_IS_GC(kind)
            && PyArray_Type.tp_basicsize == sizeof(PyArrayObject_fields) && PyArray_Type.tp_weaklistoffset > 0
            && kind->tp_weaklistoffset > 0 && PyArray_Type.tp_free == PyObject_Free && kind->tp_free == PyObject_Free;
    }
    // The donor is left as an array with no data and no axes.
    static void engine_morph(PyObject* proxy, PyObject* donor) {
        const size_t size = PyArray_Type.tp_basicsize - sizeof(PyObject);
        PyTypeObject* kind = Py_TYPE(proxy);
        PyObject* weak = *engine_weak_list(proxy);
        std::memcpy(proxy + 1, donor + 1, size);
        std::memset(donor + 1, 0, size);
        *(PyObject**)((char*)proxy + PyArray_Type.tp_weaklistoffset) = weak;
        __atomic_thread_fence(__ATOMIC_RELEASE);  // a thread that sees the new type reads the fields with no lock
        Py_SET_TYPE(proxy, &PyArray_Type);
        ((PyArrayObject_fields*)donor)->descr = (PyArray_Descr*)Py_NewRef(PyArray_DESCR((PyArrayObject*)proxy));
        Py_DECREF(kind);
    }
    """
    bint engine_can_morph(PyTypeObject* kind)
    void engine_morph(PyObject* proxy, PyObject* donor)
    PyObject** weak_list "engine_weak_list"(PyObject*)

cdef enum:
    MAX_DEPTH = 5  # of the containers in which a call's proxies are found

can_morph = engine_can_morph(<PyTypeObject*>Handle)


cdef bint can_have_proxy(value) except -1:
    """Return whether a value is an ndarray of one of the engine's dtypes, which its proxy then shows unchanged."""
    if is_plain_array(value) or not cnp.PyArray_CheckExact(value):
        return is_plain_array(value)
    return cnp.PyArray_ISUSERDEF(<cnp.ndarray>value) and value.dtype.isnative and dtypes.has_casts(value.dtype)


cdef bint is_large(Window window, cnp.ndarray array) noexcept:
    """Return whether deferring work on an array is worth its cost. Narrow elements are quicker, so it takes more."""
    return array.ndim > 0 and cnp.PyArray_SIZE(array) * min(array.descr.itemsize, 8) >= max(8 * window.min_size, 1)


cdef Handle adopt(Window window, array):
    """Return a proxy for an array that nothing else refers to."""
    return new_handle(real_buffer(window, array), None)


cdef int check_present(Buffer buffer) except -1:
    if buffer.is_abandoned:
        raise RuntimeError(f"{buffer.window.name}: this array was never computed, as the function is done with it")
    return 0


cdef object lend(value, str reason):
    """Return the array or the scalar that a proxy stands for, with its values. Anything else is returned as it is."""
    if not is_proxy(value):
        return value
    cdef Buffer buffer = (<Handle>value).buffer
    with buffer.window.lock:
        if not is_proxy(value):  # another thread has morphed it
            return value
        check_present(buffer)
        compute_one(buffer, reason)
        if buffer.foreign is not None:
            return buffer.foreign
        if (<Handle>value).is_scalar:
            return buffer.array[()]
        root = lend_root(buffer)
        return root if (<Handle>value).view is None else same_view((<Handle>value).view, root)


cdef object lend_to_python(value, str reason):
    """Lend a proxy's array to code that the recorder does not know, and that may write into it or keep it."""
    if not is_proxy(value):
        return value
    cdef Buffer buffer = (<Handle>value).buffer
    if buffer.window.observer is not None:
        buffer.window.observer.note_break(reason)
    value = lend(value, reason)
    protect(buffer, reason)
    return value


cdef int protect(Buffer buffer, str reason) except -1:
    if buffer.array is not None:
        with buffer.window.lock:
            settle_readers(buffer.window, buffer.array, reason)
    return 0


cdef object viewed_by(handle, function, tuple args, dict kwargs):
    """Return the proxies for the views that a function makes of a proxy, or None if it makes something else."""
    if not is_proxy(handle):
        return None
    cdef Buffer buffer = (<Handle>handle).buffer
    check_present(buffer)
    array = memory_of(buffer) if (<Handle>handle).view is None else (<Handle>handle).view
    this_thread().busy += 1
    try:
        result = function(array, *args, **kwargs)
    finally:
        this_thread().busy -= 1
    if result is array:
        return handle
    if type(result) is list or type(result) is tuple:
        parts = [as_own_view(buffer, part) for part in result]
        return None if any([part is None for part in parts]) else type(result)(parts)
    return as_own_view(buffer, result)


cdef object as_own_view(Buffer buffer, result):
    """Return a proxy for one of the recorder's own views of a buffer, or None if the result is something else."""
    if cnp.PyArray_CheckExact(result) and cnp.PyArray_BASE(<cnp.ndarray>result) == <PyObject*>buffer.array:
        return new_handle(buffer, <cnp.ndarray>result) if can_have_proxy(result) else None
    return None


cdef inline bint is_container(value, int depth) except -1:
    kind = type(value)
    is_named = PyTuple_Check(value) and hasattr(kind, "_make")
    return depth < MAX_DEPTH and (kind is tuple or kind is list or kind is dict or is_named)


cdef list handles_in(value, int depth):
    """Return the proxies in a call's arguments or in its result."""
    if is_proxy(value):
        return [value]
    cdef list found = []
    if not is_container(value, depth):
        return found
    for item in unshared(value).values() if type(value) is dict else value:
        if not (cnp.PyArray_CheckExact(item) or cnp.PyArray_IsAnyScalar(item)):
            found += handles_in(item, depth + 1)
    return found


cpdef object replaced(value, dict others, bint in_place=False, int depth=0):
    """Return a tree with `others` for the values whose ids are its keys.

    A container that holds none of those is passed on itself. So is any list or dict, `in_place`.
    """
    kind, address = type(value), <size_t><void*>value
    if address in others:
        return others[address]
    if is_proxy(value) or not is_container(value, depth):
        return value
    old = [*(value.values() if kind is dict else value)]
    new = [replaced(item, others, in_place, depth + 1) for item in old]
    if all([a is b for a, b in zip(old, new)]):
        return value
    if kind is not dict and kind is not list:
        return getattr(kind, "_make", kind)(new)
    value = value if in_place else value.copy()
    for key, item in zip([*value] if kind is dict else range(len(new)), new):
        value[key] = item
    return value


cdef object call_now(Window window, function, route, op, tuple args, dict kwargs, bint may_write, bint makes_proxies):
    """Call a function on the arrays behind its proxies. `route` or `op` is the engine's for it, if there is one."""
    cdef list handles = handles_in(args, 1) + handles_in(kwargs, 1), buffers
    cdef Buffer buffer
    name = route.name if route is not None else getattr(function, "__name__", "a call")
    reason = f"for {name}"
    observer = window.observer if handles else None
    if observer is not None and (op is None or not makes_proxies):
        observer.note_break(reason)
    buffers = [(<Handle>handle).buffer for handle in handles]
    with window.lock:
        compute(window, [buffer for buffer in buffers if buffer.window is window and buffer.node is not None], reason)
    values = [lend(handle, reason) for handle in handles]
    if may_write:
        for buffer in buffers:
            protect(buffer, reason)
        for value in (*args, *kwargs.values()) if window.pending else ():
            for array in value if type(value) is tuple else (value,):
                if cnp.PyArray_Check(array):
                    with window.lock:
                        settle_readers(window, <cnp.ndarray>array, reason)
    if handles:
        args, kwargs = replaced((args, kwargs), dict(zip(map(id, handles), values)))
    this_thread().busy += 1
    try:
        if observer is None:
            result = function(*args, **kwargs)
        else:
            result = observer.call(name, function, route, op, args, kwargs)
    finally:
        this_thread().busy -= 1
    args = kwargs = value = array = None
    if makes_proxies:
        holder, result = [result], None
        result = taken(window, holder, handles, values)
    values = holder = None
    for buffer in buffers:
        if buffer.array is not None and is_exposed(buffer):
            protect(buffer, reason)
    return result


cdef bint is_fresh(PyObject* array) noexcept:
    """Return whether an array has one reference, and nothing else leads to its memory."""
    cdef PyObject* base = cnp.PyArray_BASE(<cnp.ndarray>array)
    if not is_unique(array) or weak_list(array)[0] or not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>array):
        return False
    if base:
        return cnp.PyArray_CheckExact(<object>base) and is_fresh(base)
    return cnp.PyArray_CHKFLAGS(<cnp.ndarray>array, cnp.NPY_ARRAY_OWNDATA)


cdef object taken(Window window, holder, list handles, list values):
    """Return a call's result, which only the list `holder` refers to, with proxies for the arrays that can have one."""
    cdef PyObject* result = <PyObject*>(<list>holder)[0]
    cdef Handle handle
    cdef Py_ssize_t index
    kind = type(<object>result)
    if kind is tuple or kind is list:
        if not is_unique(result) or len(<object>result) > 64:
            return <object>result
        parts = [[item] for item in (<list>holder).pop()]
        return kind([taken(window, part, handles, values) for part in parts])
    for index in range(len(handles)):
        if <PyObject*>values[index] == result:
            return handles[index]
    if not cnp.PyArray_CheckExact(<object>result):
        if window.observer is None or not handles or not window.observer.takes(<object>result):
            return <object>result
        handle = adopt(window, <object>result)
        handle.is_scalar = not handle.buffer.shape
        return handle
    if not can_have_proxy(<object>result) or not cnp.PyArray_SIZE(<cnp.ndarray>result):
        return <object>result
    if is_fresh(result):
        return adopt(window, <object>result) if is_large(window, <cnp.ndarray>result) else <object>result
    for value in handles if is_unique(result) else ():
        if is_proxy(value) and is_view_of((<Handle>value).buffer, <cnp.ndarray>result):
            return new_handle((<Handle>value).buffer, same_view(<cnp.ndarray>result, (<Handle>value).buffer.array))
    return <object>result


cdef bint is_view_of(Buffer buffer, cnp.ndarray array) noexcept:
    """Return whether an array lies within a contiguous buffer, and is a view of its root."""
    if buffer.array is None or not cnp.PyArray_ISONESEGMENT(buffer.array) or buffer.is_argument and (
        cnp.PyArray_BASE(<cnp.ndarray>buffer.root[0]) != NULL
    ):
        return False
    cdef PyObject* root = <PyObject*>buffer.root[0]
    cdef PyObject* owner = cnp.PyArray_BASE(<cnp.ndarray>root)
    return cnp.PyArray_BASE(array) == (owner if owner else root) and bounds_overlap(array, buffer.array)


cdef bint morph(value) except -1:
    """Turn a proxy into its ndarray, and return whether it has one. After that the fields of a Handle are gone."""
    if not is_proxy(value):
        return True
    cdef Handle handle = <Handle>value
    cdef Buffer buffer = handle.buffer
    cdef PyObject* root
    with buffer.window.lock:
        if buffer.is_abandoned:
            return False
        compute_one(buffer, "as it leaves the function")
        if buffer.foreign is not None or not is_proxy(handle):
            return not is_proxy(handle)
        settle_readers(buffer.window, buffer.array, "as its input leaves the function")
        lend_root(buffer)
        root = <PyObject*>buffer.root[0]
        if handle.view is None and not buffer.is_argument and is_unique(root) and not weak_list(root)[0]:
            donor, buffer.root[0] = <object>root, handle
        else:
            donor = same_view(buffer.array if handle.view is None else handle.view, <object>root)
        if buffer.is_argument and handle.view is None:
            buffer.window.originals.append((handle, <object>root))
        buffer.is_argument = True  # its memory is not the recorder's to count
        detach(handle)
        Py_DECREF(handle.buffer)  # both are None by now, and are overwritten
        Py_DECREF(handle.view)
        engine_morph(<PyObject*>handle, <PyObject*>donor)
    return True
