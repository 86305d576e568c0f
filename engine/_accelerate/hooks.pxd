from cpython.object cimport PyObject


# What `fuse` asks of the hooks while its function runs on this thread.
cdef struct Watcher:
    void* proxy_type
    int (*assign)(PyObject* array, PyObject* index, PyObject* proxy) noexcept  # does `array[index] = proxy`
    PyObject* (*adopt)(PyObject* result) noexcept  # takes a call's new array, and returns it or a proxy for it

cdef int enter_thread(const Watcher* watcher) except -1
cdef void leave_thread() noexcept
