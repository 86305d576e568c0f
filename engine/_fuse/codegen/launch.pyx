"""Hold generated code in executable pages, and call the variant of a loop that fits the layout of a block."""

cimport cython
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.errno cimport errno
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy
from posix.mman cimport (
    MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE, mmap, mprotect, munmap,
)
from posix.unistd cimport _SC_PAGESIZE, sysconf

from engine._core.allocator cimport allocate_scratch
from engine._core.fenv cimport fegetenv, fenv_t, fesetenv
from engine._core.sharing cimport Section, add_to
from engine._loops.buffering cimport LINE

import collections
import os
import threading


cdef extern from * nogil:
    enum:
        ACQUIRE "__ATOMIC_ACQUIRE"
        RELEASE "__ATOMIC_RELEASE"
    int atomic_load "__atomic_load_n"(int*, int)
    void atomic_store "__atomic_store_n"(int*, int, int)
    void clear_cache "__builtin___clear_cache"(char*, char*)

cdef extern from "Python.h":
    int Py_AddPendingCall(int (*function)(void*) except -1, void* argument)

cdef enum:
    MAX_MAPPED_BYTES = 1 << 26  # of all live code
    STACK_FRAME_BYTES = 3072  # a larger frame comes from the heap
    MAX_INVERTED_EXPONENT = 100  # of a power of two whose reciprocal is sure to be exact

# The one argument of generated code, which may change it.
cdef struct Frame:
    char* data[MAX_OPERANDS]
    char* origins[MAX_OPERANDS]  # a copy that stays as it is
    Py_ssize_t row_strides[MAX_OPERANDS]
    Py_ssize_t last  # the column at which a row's last vector starts
    Py_ssize_t rows
    char padding[LINE - 16]
    char slots[LINE]  # and as many more as the code needs

cdef Frame example
FRAME = {
    "data": <char*>example.data - <char*>&example, "row_strides": <char*>example.row_strides - <char*>&example,
    "last": <char*>&example.last - <char*>&example, "rows": <char*>&example.rows - <char*>&example,
    "origins": <char*>example.origins - <char*>&example, "slots": <char*>example.slots - <char*>&example,
}
SLOT_BYTES = LINE

# What a variant is specialised for. The first three have a bit for each operand that is constant along a row, that is
# a constant divisor with an exact reciprocal, or that bypasses the cache. With `has_columns`, some scalar changes from
# row to row.
Layout = collections.namedtuple("Layout", "scalars powers_of_two streamed has_columns is_in_place")

cdef Py_ssize_t mapped = 0


def mapped_bytes():
    """Return the size of all live code."""
    return mapped


@cython.final
cdef class Pages:
    """Pages(code, slots, uniform)

    Copy code into pages that are then executable and no longer writable, or raise PermissionError or MemoryError.
    """

    cdef char* start
    cdef Py_ssize_t size, slots
    cdef unsigned uniform

    def __cinit__(self, bytes code not None, Py_ssize_t slots, unsigned uniform):
        cdef Py_ssize_t page = sysconf(_SC_PAGESIZE), size = (len(code) // page + 1) * page
        if mapped + size > MAX_MAPPED_BYTES:
            raise MemoryError("fuse: there is too much generated code")
        cdef void* start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
        if start == MAP_FAILED:
            raise MemoryError("fuse: no memory is left for generated code")
        self.start, self.size, self.slots, self.uniform = <char*>start, size, slots, uniform
        add_to(&mapped, size)
        memcpy(start, <const char*>code, len(code))
        cdef int failure = errno if mprotect(start, size, PROT_READ | PROT_EXEC) else 0
        if failure:
            raise PermissionError(failure, os.strerror(failure))
        clear_cache(self.start, self.start + size)

    def __dealloc__(self):
        if self.start:
            munmap(self.start, self.size)
            add_to(&mapped, -self.size)

    def __len__(self):
        return self.size


@cython.final
cdef class Launcher:
    """Launcher(generate, lanes, outputs, inputs, divisors)

    The variants of one loop. `generate(layout)` returns the Pages of one, which live as long as this object does.
    `divisors` has a bit for each operand that divides: one number for float32, and one for float64.
    """

    def __cinit__(self, generate, int lanes, int outputs, int inputs, divisors):
        if outputs + inputs > MAX_OPERANDS:
            raise ValueError(f"fuse: a generated loop has at most {MAX_OPERANDS} operands")
        self.generate, self.pages, self.variants.launcher = generate, [], <PyObject*>self
        self.variants.lanes, self.variants.outputs, self.variants.operands = lanes, outputs, outputs + inputs
        self.variants.divisors = divisors

    def __len__(self):
        """Return the number of variants that have code."""
        return len(self.pages)


cdef int raise_later(void* error) except -1:
    exception = <object>error
    Py_DECREF(exception)
    raise exception


cdef int add_variant(Launcher launcher, Key key) except -1:
    cdef Variants* variants = &launcher.variants
    cdef Variant variant = Variant(key, NULL, 0, 0)
    cdef Pages pages = None
    cdef Section section
    layout = Layout(key.scalars, key.powers_of_two, key.streamed, key.has_columns, key.is_in_place)
    try:
        pages = launcher.generate(layout)
    except (PermissionError, MemoryError):
        pass
    # Other threads have run meanwhile. From here on none does.
    section.enter(launcher)
    if find_variant(variants, key) or variants.count == MAX_VARIANTS:
        return 0
    if pages is not None:
        launcher.pages.append(pages)
        variant.function, variant.uniform = <void (*)(void*) noexcept nogil>pages.start, pages.uniform
        variant.frame_bytes = sizeof(Frame) + pages.slots * LINE
    variants.entries[variants.count] = variant
    atomic_store(&variants.count, variants.count + 1, RELEASE)
    return 0


cdef void try_adding_variant(Variants* variants, Key key) noexcept with gil:
    """A signal's handler may raise in here. That exception waits until the stage is done, so no write is cut short."""
    try:
        if find_variant(variants, key) == NULL:
            add_variant(<Launcher>variants.launcher, key)
    except RecursionError:
        pass
    except BaseException as error:
        if threading.get_ident() != threading.main_thread().ident:
            raise
        Py_INCREF(error)
        Py_AddPendingCall(raise_later, <void*>error)


cdef inline const Variant* find_variant(Variants* variants, Key key) noexcept nogil:
    cdef int index
    for index in range(atomic_load(&variants.count, ACQUIRE)):
        if memcmp(&variants.entries[index].key, &key, sizeof(Key)) == 0:
            return &variants.entries[index]
    return NULL


cdef inline bint is_power_of_two(const char* element, bint is_double) noexcept nogil:
    cdef unsigned long long bits = 0
    cdef int fraction = 52 if is_double else 23, bias = 1023 if is_double else 127
    memcpy(&bits, element, 8 if is_double else 4)
    return bits << 64 - fraction == 0 and abs(<int>(bits >> fraction & 2 * bias + 1) - bias) < MAX_INVERTED_EXPONENT


cdef inline Key key_of(const Variants* variants, const Block* block, unsigned streamed) noexcept nogil:
    cdef Key key = Key(0, 0, 0, False, False)
    cdef size_t starts, misaligned = block.columns & (variants.lanes - 1)
    cdef int index, output
    for index in range(variants.outputs, variants.operands):
        if block.strides[index]:
            for output in range(variants.outputs):
                key.is_in_place |= block.data[index] == block.data[output]
            continue
        key.scalars |= 1U << index
        if block.row_strides[index]:
            key.has_columns = True
        elif (variants.divisors[0] | variants.divisors[1]) >> index & 1:
            if is_power_of_two(block.data[index], variants.divisors[1] >> index & 1):
                key.powers_of_two |= 1U << index
    for output in range(variants.outputs if streamed else 0):
        starts = <size_t>block.data[output] | <size_t>block.row_strides[output]
        misaligned |= starts & (variants.lanes * block.strides[output] - 1) & (LINE - 1)
    key.streamed = 0 if misaligned or key.is_in_place else streamed
    return key


cdef const Variant* launch(Variants* variants, const Block* block, unsigned streamed) noexcept nogil:
    """Compute a block and return the variant that did, or do nothing and return null.

    The outputs in `streamed` may bypass the cache. A new layout takes the GIL, so no thread may wait for this one with
    the GIL held.
    """
    cdef char stack[STACK_FRAME_BYTES + LINE]
    cdef fenv_t environment
    cdef int index
    if block.columns < variants.lanes:
        return NULL
    cdef Key key = key_of(variants, block, streamed)
    cdef const Variant* variant = find_variant(variants, key)
    if variant == NULL and atomic_load(&variants.count, ACQUIRE) < MAX_VARIANTS:
        fegetenv(&environment)
        try_adding_variant(variants, key)
        fesetenv(&environment)
        variant = find_variant(variants, key)
    if variant == NULL or variant.function == NULL:
        return NULL
    cdef Py_ssize_t size = variant.frame_bytes
    cdef char* memory = &stack[0] if size <= STACK_FRAME_BYTES else allocate_scratch(size + LINE)
    if memory == NULL:
        return NULL
    cdef Frame* frame = <Frame*>(memory + (-<size_t>memory & (LINE - 1)))
    frame.last, frame.rows = block.columns - variants.lanes, block.rows
    for index in range(variants.operands):
        frame.data[index] = frame.origins[index] = block.data[index]
        frame.row_strides[index] = block.row_strides[index]
    variant.function(frame)
    if memory != stack:
        free(memory)
    return variant
