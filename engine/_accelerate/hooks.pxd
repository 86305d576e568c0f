from cpython.object cimport PyObject

from engine._accelerate.route cimport Call


# What `fuse` asks of the hooks while its function runs on this thread. Each may fail with an exception set.
cdef struct Watcher:
    void* proxy_type
    PyObject* (*call)(PyObject* function, PyObject* route, const Call* call, Py_ssize_t min_size) noexcept
    # These get the first proxy in the index or the value. `assign` may get none, and returns whether it has assigned.
    PyObject* (*subscript)(PyObject* array, PyObject* index, PyObject* proxy) noexcept
    int (*assign)(PyObject* array, PyObject* index, PyObject* value, PyObject* proxy) noexcept

cdef int enter_thread(const Watcher* watcher) except -1
cdef void leave_thread() noexcept
