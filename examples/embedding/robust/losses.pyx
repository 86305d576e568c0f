# cython: freethreading_compatible=True
"""The Huber loss as an op of the engine, and its weights through the iterator."""

from cython cimport floating
from libc.math cimport fabs

from engine.capi cimport (
    IteratorHandle, build_iterator, check, handle_for_each, handle_split_32bit, import_engine, iterator_handle,
    iterator_output, report_errors, wrap_loop,
)

import engine

import_engine()

cdef enum:
    BAD_DELTA = 1


cdef inline int huber_loop(floating* loss, char** data, const Py_ssize_t* strides, Py_ssize_t n) noexcept nogil:
    cdef floating size, delta
    cdef Py_ssize_t i
    for i in range(n):
        size = fabs((<floating*>(data[1] + i * strides[1]))[0])
        delta = (<floating*>(data[2] + i * strides[2]))[0]
        if delta <= 0:
            return BAD_DELTA
        loss[i] = size * size / 2 if size <= delta else delta * (size - delta / 2)
    return 0


cdef int huber_f32(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    return huber_loop(<float*>data[0], data, strides, n)


cdef int huber_f64(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    return huber_loop(<double*>data[0], data, strides, n)


def huber_meta(residual, delta):
    """Small integers would otherwise be computed in float32."""
    return "float64" if hasattr(residual, "dtype") and residual.dtype.kind in "iu" else None


huber = engine.register_op(
    "robust.losses.huber",
    {"ff->f": wrap_loop(huber_f32, NULL), "dd->d": wrap_loop(huber_f64, NULL)},
    meta=huber_meta,
    errors={BAD_DELTA: ValueError("delta must be positive")},
    cost="cheap",
    doc="Half the squared residual up to delta, and its tangent beyond.",
)


cdef struct Weighing:
    double delta
    int errors


cdef int weights_loop(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    """Count in 32 bits, as a loop from another library might."""
    cdef double size, delta = (<Weighing*>context).delta
    cdef int i, step = strides[1]
    for i in range(<int>n):
        size = fabs((<double*>(data[1] + i * step))[0])
        (<double*>data[0])[i] = delta / max(size, delta)
    return 0


cdef int weigh_part(void* context, IteratorHandle part) noexcept nogil:
    return handle_for_each(part, weights_loop, context, 8192, &(<Weighing*>context).errors)


def huber_weights(residual, double delta, out=None):
    """The weights under which least squares has the gradient of the Huber loss."""
    if delta <= 0:
        raise ValueError("huber_weights: delta must be positive")
    iterator = build_iterator("unary_float", (residual,), out, "float64")
    cdef IteratorHandle handle = iterator_handle(iterator)
    cdef Weighing weighing = Weighing(delta, 0)
    cdef int status
    with nogil:
        status = handle_split_32bit(handle, weigh_part, &weighing)
    check(status)
    report_errors("huber_weights", weighing.errors)
    return iterator_output(iterator, 0)
