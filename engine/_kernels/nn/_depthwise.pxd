"""Hold the inner loops of depthwise convolution.

Note [Depthwise]
The source is split into the phases of the stride, on a grid that is larger than the result by the kernel's reach.
Each tap is then a constant offset in one flat buffer, and the outputs in the margin are computed and dropped. A
buffer holds one channel or, interleaved, WIDEST bytes of channels, so either way weights repeat every WIDEST bytes.
"""
from engine._kernels.nn._elements cimport ceiling, prefetch
from engine._kernels.nn.parameters cimport LINE, WIDEST
from engine._kernels.task cimport View
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, store_to


cdef enum:
    STEP = 4 * WIDEST  # bytes of results that are made together
    MAX_HOPS = 16  # per step; a stride that needs more skips much of the source

# Memory would be idle during the sums, and the copies around them would wait for it. So each step asks for the
# next `count` hops of the part of an array that will be copied next. All in bytes.
cdef struct Ahead:
    const char* image
    Py_ssize_t at, image_bytes, image_stride, hop, count


cdef inline Ahead ahead_in(
    const View* view, Py_ssize_t channel, bint interleaved, double first, double per_step
) noexcept nogil:
    """Plan to prefetch `per_step` images a step, from image `first` on, if the pixels are evenly spaced."""
    cdef Py_ssize_t pixel = view.strides[4], image_bytes = view.shape[2] * view.shape[3] * view.shape[4] * pixel
    cdef Py_ssize_t image = <Py_ssize_t>first, hop = pixel if interleaved else WIDEST, count = 0
    cdef bint is_even = view.shape[3] == 1 or view.strides[3] == view.shape[4] * pixel
    if is_even and image_bytes > 0 and per_step * image_bytes <= MAX_HOPS * hop:
        count = ceiling(<Py_ssize_t>(per_step * image_bytes), hop)
    return Ahead(
        view.data + image * view.strides[0] + channel * view.strides[1],
        <Py_ssize_t>((first - image) * view.shape[2] * view.shape[3] * view.shape[4]) * pixel, image_bytes,
        view.strides[0], hop, count,
    )


cdef inline void advance(Ahead* ahead) noexcept nogil:
    for _ in range(ahead.count):
        prefetch(ahead.image + ahead.at)
        prefetch(ahead.image + ahead.at + LINE)
        ahead.at += ahead.hop
        if ahead.at >= ahead.image_bytes:
            ahead.image, ahead.at = ahead.image + ahead.image_stride, 0


cdef inline void sum_taps(
    real like, const View* table, const char* phases, const char* weights, char* target, Py_ssize_t steps,
    Ahead next_source, Ahead result,
) noexcept nogil:
    """Store the weighted sums of taps. `table` has their offsets, and `weights` WIDEST bytes per tap and bias."""
    cdef const Py_ssize_t* offsets = <const Py_ssize_t*>table.data
    cdef Py_ssize_t taps = table.shape[0], step, part, at, tap
    cdef const char* source
    cdef real a, b, c, d, weight
    for step in range(steps):
        for part in range(WIDEST // sizeof(like)):
            at = step * STEP + part * sizeof(like)
            a = load_like(like, weights + taps * WIDEST + part * sizeof(like))
            b, c, d = a, a, a
            for tap in range(taps):
                source = phases + offsets[tap] + at
                weight = load_like(like, weights + tap * WIDEST + part * sizeof(like))
                a = fma(load_like(like, source), weight, a)
                b = fma(load_like(like, source + WIDEST), weight, b)
                c = fma(load_like(like, source + 2 * WIDEST), weight, c)
                d = fma(load_like(like, source + 3 * WIDEST), weight, d)
            store_to(a, target + at)
            store_to(b, target + at + WIDEST)
            store_to(c, target + at + 2 * WIDEST)
            store_to(d, target + at + 3 * WIDEST)
        advance(&next_source)
        advance(&result)


cdef inline void dot_taps(
    real like, const View* table, const char* phases, const char* gradient, char* sums, Py_ssize_t steps
) noexcept nogil:
    """Add each tap's product with the gradient to `sums`. The zeros of the margin turn an infinity into a NaN."""
    cdef Py_ssize_t step, part, at, tap
    cdef const char* source
    cdef char* target
    cdef real even, odd
    for tap in range(table.shape[0]):
        source = phases + (<const Py_ssize_t*>table.data)[tap]
        for part in range(WIDEST // sizeof(like)):
            even, odd = full_like(like, 0.), full_like(like, 0.)
            for step in range(2 * steps):
                at = step * 2 * WIDEST + part * sizeof(like)
                even = fma(load_like(like, gradient + at), load_like(like, source + at), even)
                odd = fma(load_like(like, gradient + at + WIDEST), load_like(like, source + at + WIDEST), odd)
            target = sums + tap * WIDEST + part * sizeof(like)
            store_to(load_like(like, target) + (even + odd), target)
