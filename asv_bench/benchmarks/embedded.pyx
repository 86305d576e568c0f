# cython: language_level=3
"""What embedding.py times: a user's module, compiled with no special flag."""

cimport cython
from libc.math cimport exp, log1p, sqrt

from engine.capi cimport Kernel, Loop, add_f64, find_kernel, import_engine, run_kernel, wrap_loop

import engine

import_engine()


def add_many_times(str way, size_t bare_loop, Py_ssize_t times):
    """Adds 8 numbers to 8 others."""
    cdef double x[24]
    cdef char* data[3]
    cdef Py_ssize_t strides[3]
    cdef Kernel kernel = find_kernel("add", "float64")
    cdef Py_ssize_t index
    for index in range(24):
        x[index] = 1
        data[index // 8], strides[index // 8] = <char*>&x[index // 8 * 8], sizeof(double)
    if way == "run_kernel":
        for _ in range(times):
            run_kernel(kernel, data, strides, 8)
    elif way == "add_f64":
        for _ in range(times):
            add_f64(&x[8], &x[16], x, 8)
    else:
        for _ in range(times):
            (<Loop>bare_loop)(data, strides, 8, NULL)


cdef inline double soft_loss(double x, double width) noexcept nogil:
    return log1p(sqrt(x * x + width * width) - width)


@cython.ufunc
cdef double as_cython_ufunc(double x, double width) noexcept nogil:
    return soft_loss(x, width)


cdef int loop(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        (<double*>data[0])[i] = soft_loss(
            (<double*>(data[1] + i * strides[1]))[0], (<double*>(data[2] + i * strides[2]))[0]
        )
    return 0


as_registered_op = engine.register_op("embedded.as_registered_op", {"dd->d": wrap_loop(loop, NULL)})


cdef int morse_loop(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef double r, depth, width, decay
    cdef Py_ssize_t i
    for i in range(n):
        r, depth = (<double*>(data[1] + i * strides[1]))[0], (<double*>(data[2] + i * strides[2]))[0]
        width = (<double*>(data[3] + i * strides[3]))[0]
        decay = 1 - exp(-width * (r - 1))
        (<double*>data[0])[i] = depth * decay * decay
    return 0


morse = engine.register_op("embedded.morse", {"ddd->d": wrap_loop(morse_loop, NULL)})
