# cython: infer_types=False
"""Publishes one target's loops for chains. Each operation is IEEE's, so its bits and flags are those of its own op."""

from libc.string cimport memcpy

from engine._kernels.chain cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport end_streaming, load_like, spread_like, store_to, stream_to


cdef enum:
    VECTORS = 4  # in a block: enough to pay for choosing the operation, and they leave registers free
    MOST_BLOCK_BYTES = 128 * VECTORS


cdef inline void run_block(
    real* like, const Chain* chain, char** data, const Py_ssize_t* moves, Py_ssize_t offset, bint streams
) noexcept nogil:
    cdef real x[VECTORS]
    cdef const Link* link = &chain.links[0]
    cdef const Link* end = link + chain.length
    cdef char* at
    cdef int k, bit
    while link != end:
        at, bit = data[link.operand] + (offset & moves[link.operand]), link.bit
        link += 1
        if bit & 1 << <int>MULTIPLY:
            for k in range(VECTORS):
                x[k] = x[k] * load_like(x[k], at + k * sizeof(real))
        elif bit & 1 << <int>ADD:
            for k in range(VECTORS):
                x[k] = x[k] + load_like(x[k], at + k * sizeof(real))
        elif bit & 1 << <int>LOAD:
            for k in range(VECTORS):
                x[k] = load_like(x[k], at + k * sizeof(real))
        elif bit & 1 << <int>SUBTRACT:
            for k in range(VECTORS):
                x[k] = x[k] - load_like(x[k], at + k * sizeof(real))
        elif bit & 1 << <int>SUBTRACT_FROM:
            for k in range(VECTORS):
                x[k] = load_like(x[k], at + k * sizeof(real)) - x[k]
        elif bit & 1 << <int>DIVIDE:
            for k in range(VECTORS):
                x[k] = x[k] / load_like(x[k], at + k * sizeof(real))
        elif bit & 1 << <int>DIVIDE_INTO:
            for k in range(VECTORS):
                x[k] = load_like(x[k], at + k * sizeof(real)) / x[k]
        elif bit & 1 << <int>SQUARE:
            for k in range(VECTORS):
                x[k] = x[k] * x[k]
        elif bit & 1 << <int>NEGATE:
            for k in range(VECTORS):
                x[k] = -x[k]
        elif bit & 1 << <int>STORE_LAST and streams and <size_t>at % 16 == 0:
            for k in range(VECTORS):
                stream_to(x[k], at + k * sizeof(real))
        else:
            for k in range(VECTORS):
                store_to(x[k], at + k * sizeof(real))


cdef inline int run_chain(
    real* like, char* const* data, const Py_ssize_t* strides, Py_ssize_t n, const Chain* chain
) noexcept nogil:
    """A scalar is spread over a block. The last block overlaps the one before it or, if there is none, is padded."""
    cdef char room[CHAIN_OPERANDS * MOST_BLOCK_BYTES + 64]
    cdef char* pads = room + (-<size_t>room & 63)
    cdef char* pad
    cdef char* start[CHAIN_OPERANDS]
    cdef Py_ssize_t moves[CHAIN_OPERANDS]  # all ones or, for a scalar, zero
    cdef Py_ssize_t offset = 0, block = VECTORS * sizeof(real), size = n * strides[0]
    cdef int index, k
    cdef real first
    for index in range(chain.operands):
        pad = pads + index * block
        start[index] = data[index] if strides[index] and size >= block else pad
        moves[index] = -1 if strides[index] else 0
        if start[index] != data[index] and index >= chain.outputs:
            first = spread_like(first, data[index])
            for k in range(VECTORS):
                store_to(first, pad + k * sizeof(real))
            memcpy(pad, data[index], size if strides[index] else 0)
    while offset < size:
        offset = max(min(offset, size - block), 0)
        run_block(like, chain, start, moves, offset, chain.streams and size >= block)
        offset += block
    for index in range(chain.outputs if size < block else 0):
        memcpy(data[index], start[index], size)
    return 0


cdef int chain_float32(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* chain) noexcept nogil:
    return run_chain(<f32*>NULL, data, strides, n, <const Chain*>chain)


cdef int chain_float64(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* chain) noexcept nogil:
    return run_chain(<f64*>NULL, data, strides, n, <const Chain*>chain)


cdef int fence(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* chain) noexcept nogil:
    """Orders the stores that have bypassed the cache."""
    end_streaming()
    return 0


addresses = {"float32": <size_t>chain_float32, "float64": <size_t>chain_float64, "fence": <size_t>fence}
