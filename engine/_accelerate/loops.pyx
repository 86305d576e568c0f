"""Put the engine's loops inside ufuncs of NumPy and SciPy, and take them out again."""

cimport numpy as cnp

from engine._core.cpu cimport transfer
from engine._kernels.abi cimport ITEMSIZES, Loop, Transfer
from engine._loops.for_each cimport for_each
from engine._loops.operands cimport Iter
from engine._loops.resolution cimport Resolution

cnp.import_array()


cdef extern from "numpy/ufuncobject.h" nogil:
    """
    #include <utility>
    // A replaced loop is still given the original's data, so only its own address can say which one it is.
    constexpr int ENGINE_SLOTS = 512;
    static void (*engine_serve)(int, char**, const npy_intp*, const npy_intp*, void*);
    template <int Slot>
    static void engine_entry(char** data, const npy_intp* n, const npy_intp* strides, void* extra) {
        engine_serve(Slot, data, n, strides, extra);
    }
    template <int... Slots>
    static PyUFuncGenericFunction engine_entry_at(int slot, std::integer_sequence<int, Slots...>) {
        static const PyUFuncGenericFunction entries[] = {engine_entry<Slots>...};
        return entries[slot];
    }
    #define engine_store_release(place, loop) __atomic_store_n(place, loop, __ATOMIC_RELEASE)
    #define engine_entry_of(slot) engine_entry_at(slot, std::make_integer_sequence<int, ENGINE_SLOTS>())
    """
    ctypedef void (*Original "PyUFuncGenericFunction")(
        char**, const cnp.npy_intp*, const cnp.npy_intp*, void*
    ) noexcept nogil
    enum:
        SLOTS "ENGINE_SLOTS"
    void (*server "engine_serve")(int, char**, const cnp.npy_intp*, const cnp.npy_intp*, void*) noexcept nogil
    Original entry_of "engine_entry_of"(int slot)
    void store_release "engine_store_release"(Original* place, Original loop)

cdef enum:
    MAX_OPERANDS = 4

# How the outputs meet the other operands.
cdef enum Sharing:
    APART  # or element for element
    READS_AHEAD  # an input is read before it is written over, as long as the elements are taken in turn
    FEEDS_BACK  # as in reduce and accumulate

cdef struct Replacement:
    Original original
    Original* place  # in the ufunc's table of loops
    Loop loop
    const Transfer* transfer
    int inputs, count
    int nominal[MAX_OPERANDS]  # outputs first, like the next
    int compute[MAX_OPERANDS]
    Py_ssize_t grain, min_size

# A slot belongs to one loop for good, as a call on another thread may still be inside it after it is taken out.
cdef Replacement replacements[SLOTS]
cdef dict slots = {}
cdef Py_ssize_t served = 0


cdef inline Sharing sharing(
    const Replacement* own, char** data, const cnp.npy_intp* strides, Py_ssize_t n
) noexcept nogil:
    cdef char* low[MAX_OPERANDS]
    cdef char* high[MAX_OPERANDS]
    cdef Sharing found = APART
    cdef Py_ssize_t sign
    cdef bint behind
    cdef int index, other
    for index in range(own.count):
        low[index] = data[index] + min((n - 1) * strides[index], 0)
        high[index] = data[index] + max((n - 1) * strides[index], 0)
        high[index] += ITEMSIZES[own.nominal[(index + own.count - own.inputs) % own.count]]
    for index in range(own.inputs, own.count):
        if strides[index] == 0:
            return FEEDS_BACK
        sign = 1 if strides[index] > 0 else -1
        for other in range(index):
            if low[index] >= high[other] or low[other] >= high[index]:
                continue
            behind = sign * (data[other] - data[index]) < 0 or sign * (strides[other] - strides[index]) < 0
            if behind or other >= own.inputs:
                return FEEDS_BACK
            if data[other] != data[index] or strides[other] != strides[index]:
                found = READS_AHEAD
    return found


cdef void serve(int slot, char** data, const cnp.npy_intp* n, const cnp.npy_intp* strides, void* extra) noexcept nogil:
    global served
    cdef const Replacement* own = &replacements[slot]
    cdef Iter it
    cdef int index, theirs
    # A single element is how `at` calls a loop, and how a scalar must agree with `accumulate`.
    cdef Sharing shared = FEEDS_BACK if n[0] < max(own.min_size, 2) else sharing(own, data, strides, n[0])
    if shared == FEEDS_BACK:
        own.original(data, n, strides, extra)
        return
    it.outputs, it.count, it.masked, it.serial = own.count - own.inputs, own.count, False, shared == READS_AHEAD
    it.transfer, it.ndim, it.size, it.shape[0] = own.transfer, 1, n[0], n[0]
    for index in range(own.count):
        theirs = (index + own.inputs) % own.count
        it.operands[index].data, it.strides[0][index] = data[theirs], strides[theirs]
        it.operands[index].stored = it.operands[index].nominal = own.nominal[index]
        it.operands[index].compute, it.operands[index].swapped = own.compute[index], False
        it.operands[index].itemsize = ITEMSIZES[own.nominal[index]]
    served += 1
    if for_each(&it, own.loop, NULL, own.grain):  # only for want of a buffer
        own.original(data, n, strides, extra)


server = serve


def replace(cnp.ufunc ufunc not None, op, tuple dtypes, Py_ssize_t min_size):
    """Give the ufunc's loop for `dtypes`, inputs first, the op's kernel for runs of `min_size` elements or more.

    Return False if either has no such loop.
    """
    names = tuple([dtype.name for dtype in dtypes])
    loop = {each.dtypes: each for each in op._spec.loop_specs()}.get(names)
    codes = "".join([dtype.char for dtype in dtypes])
    signature, signatures = f"{codes[:op.nin]}->{codes[op.nin:]}", (<object>ufunc).types
    if loop is None or loop.guard_error or signature not in signatures:
        return False
    if (ufunc, dtypes) not in slots and len(slots) == SLOTS:
        raise RuntimeError("accelerate: there are too many loops to replace")
    cdef int slot = slots.setdefault((ufunc, dtypes), len(slots))
    cdef Replacement* own = &replacements[slot]
    cdef Resolution resolution = Resolution(op._spec, loop, dtypes[:op.nin])
    own.loop, own.transfer, own.inputs, own.count = resolution.loop, transfer(), op.nin, len(dtypes)
    own.grain, own.min_size = resolution.grain, min_size
    for index in range(own.count):
        own.nominal[index], own.compute[index] = resolution.nominal[index], resolution.compute[index]
    own.place = <Original*>&ufunc.functions[<int>signatures.index(signature)]
    # A call on another thread may read the table without the GIL, so the entry goes in last.
    if own.place[0] != entry_of(slot):
        own.original = own.place[0]
        store_release(own.place, entry_of(slot))
    return True


def restore(cnp.ufunc ufunc not None, tuple dtypes):
    """Put the original loop back, unless another library has put its own in since."""
    cdef int slot = slots[ufunc, dtypes]
    if replacements[slot].place[0] == entry_of(slot):
        store_release(replacements[slot].place, replacements[slot].original)


def calls_served():
    """Return about how many runs the engine's loops have taken; threads may lose counts."""
    return served
