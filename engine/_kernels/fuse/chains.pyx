# cython: infer_types=False
"""Publishes one target's loops for chains. Each operation is IEEE's, so its bits and flags are those of its own op."""

from libc.string cimport memcpy

from engine._kernels.fuse.chain cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport end_streaming, load_like, spread_like, store_to, stream_to


cdef extern from * nogil:
    """
    static inline const char* hidden(const char* at) {
        asm volatile("" : "+r"(at));
        return at;
    }
    """
    # The same address. Else the compiler loads an operand before it branches on the operation, and lacks registers.
    const char* hidden(const char* at)

cdef enum:
    VECTORS = 4  # in a block: enough to pay for choosing the operation, and they leave registers free
    MAX_BLOCK_BYTES = 128 * VECTORS
    # Beside the bits of the opcodes.
    ON_VECTOR = 1 << 14
    ON_SCALAR = 1 << 15
    WITHOUT_INPUT = 1 << <int>STORE | 1 << <int>STORE_LAST | 1 << <int>SQUARE | 1 << <int>NEGATE


# A link with its operand found.
cdef struct Step:
    char* data
    int bits


cdef inline void combine(real* x, int bits, const char* at, Py_ssize_t stride) noexcept nogil:
    cdef int k
    if bits & 1 << <int>MULTIPLY:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = x[k] * load_like(x[k], at + k * stride)
    elif bits & 1 << <int>LOAD:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = load_like(x[k], at + k * stride)
    elif bits & 1 << <int>ADD:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = x[k] + load_like(x[k], at + k * stride)
    elif bits & 1 << <int>SUBTRACT:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = x[k] - load_like(x[k], at + k * stride)
    elif bits & 1 << <int>SUBTRACT_FROM:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = load_like(x[k], at + k * stride) - x[k]
    elif bits & 1 << <int>DIVIDE:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = x[k] / load_like(x[k], at + k * stride)
    else:
        at = hidden(at)
        for k in range(VECTORS):
            x[k] = load_like(x[k], at + k * stride) / x[k]


cdef inline void run_block(real* like, const Step* step, const Step* end, Py_ssize_t offset) noexcept nogil:
    cdef real x[VECTORS]
    cdef char* at
    cdef int k, bits
    while step != end:
        at, bits = step.data, step.bits
        step += 1
        if bits & ON_VECTOR:
            combine(x, bits, at + offset, sizeof(real))
        elif bits & ON_SCALAR:
            combine(x, bits, at, 0)
        elif bits & 1 << <int>STORE:
            for k in range(VECTORS):
                store_to(x[k], at + offset + k * sizeof(real))
        elif bits & 1 << <int>SQUARE:
            for k in range(VECTORS):
                x[k] = x[k] * x[k]
        elif bits & 1 << <int>NEGATE:
            for k in range(VECTORS):
                x[k] = -x[k]
        else:
            for k in range(VECTORS):
                stream_to(x[k], at + offset + k * sizeof(real))


cdef inline int run_chain(
    real* like, char* const* data, const Py_ssize_t* strides, Py_ssize_t n, const Chain* chain
) noexcept nogil:
    """A scalar is spread over a vector. The last block overlaps the one before it or, if there is none, is padded."""
    cdef char room[CHAIN_OPERANDS * MAX_BLOCK_BYTES + 64]
    cdef char* pads = room + (-<size_t>room & 63)
    cdef char* pad
    cdef char* start[CHAIN_OPERANDS]
    cdef Step steps[LONGEST_CHAIN]
    cdef Py_ssize_t offset = 0, block = VECTORS * sizeof(real), size = n * strides[0]
    cdef int index, k, bits, operand
    cdef real first
    for index in range(chain.operands):
        pad = pads + index * block
        start[index] = data[index] if strides[index] and size >= block else pad
        if start[index] != data[index] and index >= chain.outputs:
            first = spread_like(first, data[index])
            store_to(first, pad)
            if strides[index]:
                for k in range(1, VECTORS):
                    store_to(first, pad + k * sizeof(real))
                memcpy(pad, data[index], size)
    for index in range(chain.length):
        bits, operand = chain.links[index].bit, chain.links[index].operand
        if not bits & WITHOUT_INPUT:
            bits |= ON_VECTOR if strides[operand] else ON_SCALAR
        if bits & 1 << <int>STORE_LAST and not (
            chain.streams and size >= block and (<size_t>start[operand] | size) % 16 == 0
        ):
            bits = 1 << <int>STORE
        steps[index] = Step(start[operand], bits)
    while offset < size:
        offset = max(min(offset, size - block), 0)
        run_block(like, steps, steps + chain.length, offset)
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
