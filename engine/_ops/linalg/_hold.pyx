"""Keep SciPy's BLAS on the calling threads while a kernel runs, and secure the buffers that those threads will need.

No Python code runs between entering a hold and leaving it, so Ctrl-C cannot part the two. Both are critical
sections on the Library.
"""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdlib cimport free

from engine._core.allocator cimport allocate_scratch
from engine._core.sharing cimport Section
from engine._parallel.pool cimport thread_count

from engine._parallel import pool

ctypedef int (*Getter)() noexcept
ctypedef int (*Setter)(Py_ssize_t) noexcept  # only MKL's setter for one thread has a result: the count that it replaces
ctypedef void* (*TakeBuffer)(int) noexcept
ctypedef void (*GiveBuffer)(void*) noexcept

cpdef enum:
    MAX_CALLERS = 64  # the OpenBLAS of SciPy's wheels has room for twice as many buffers, and then ends the process
    BUFFER_BYTES = 129 << 20  # a little more than the largest buffer that OpenBLAS takes on x86-64 and Arm


@cython.final
cdef class Library:
    """Hold the addresses of a BLAS's controls, each 0 if it lacks that one, and the state that all holds share."""

    cdef size_t get_count, set_count, get_own_count, set_own_count, take_buffer, give_buffer
    cdef int saved_count  # of the process, while it is lowered; else 1
    cdef int lowerers, callers, buffers
    cdef dict holders  # what each thread has to undo

    def __cinit__(self, process_count=(0, 0), own_count=(0, 0), buffers=(0, 0)):
        self.get_count, self.set_count = process_count
        self.get_own_count, self.set_own_count = own_count
        self.take_buffer, self.give_buffer = buffers
        self.saved_count, self.holders = 1, {}

    cdef bint has_buffers(self, int wanted) noexcept:
        """Make OpenBLAS map `wanted` buffers, which it keeps. It would wait for ever for one that does not fit."""
        cdef void* taken[<int>MAX_CALLERS]
        cdef int count = 0, index
        wanted = min(wanted, <int>MAX_CALLERS)
        if not self.take_buffer or wanted <= self.buffers:
            return True
        while count < wanted:
            if count + self.callers >= self.buffers:  # this one may be new
                room = allocate_scratch(BUFFER_BYTES)
                if room == NULL:
                    break
                free(room)
            taken[count] = (<TakeBuffer>self.take_buffer)(0)
            count += 1
        for index in range(count):
            (<GiveBuffer>self.give_buffer)(taken[index])
        self.buffers = max(self.buffers, count)
        return count == wanted

    cdef int lower(self) noexcept:
        """Lower the counts, and return the calling thread's own. MKL's becomes 0, which means that of the process."""
        cdef int own = 0
        if self.get_own_count:
            own = (<Getter>self.get_own_count)()
            (<Setter>self.set_own_count)(1)
        elif self.set_own_count:
            own = (<Setter>self.set_own_count)(0)
        if self.get_count and not self.lowerers:
            self.saved_count = (<Getter>self.get_count)()
            if self.saved_count != 1:
                (<Setter>self.set_count)(1)
        self.lowerers += 1
        return own

    cdef void restore_process_count(self) noexcept:
        if self.saved_count != 1:
            (<Setter>self.set_count)(self.saved_count)
        self.saved_count = 1

    def forget_holders(self):
        """Release every hold in a forked child, where the threads that had them do not exist."""
        self.lowerers, self.callers, self.holders = 0, 0, {}
        self.restore_process_count()


@cython.final
cdef class Hold:
    """Stand around each run of a kernel that calls the BLAS from at most `max_callers` threads."""

    cdef str op
    cdef Library library
    cdef Py_ssize_t max_callers
    cdef bint lowers

    def __cinit__(self, str op, Library library not None, Py_ssize_t max_callers, bint lowers):
        self.op, self.library, self.max_callers, self.lowers = op, library, max_callers, lowers

    def __enter__(self):
        cdef Library library = self.library
        cdef int threads = thread_count(), callers = min(self.max_callers, threads)
        cdef Section section
        section.enter(library)
        block = None
        if not library.has_buffers(library.callers + callers):
            if library.buffers <= library.callers:
                raise MemoryError(f"{self.op}: no memory is left for the buffers of the BLAS")
            callers, block = 1, pool.threads(1)
        elif library.get_own_count:  # that is OpenMP's count, which the engine would follow down
            block = pool.threads(threads)
        undo = library.holders[PyThread_get_thread_ident()] = [callers, block, 0]
        if block is not None:
            block.__enter__()
        library.callers += callers
        if self.lowers:
            undo[2] = library.lower()

    def __exit__(self, _kind, _error, _traceback):
        cdef Library library = self.library
        cdef Section section
        section.enter(library)
        callers, block, own = <list>library.holders.pop(PyThread_get_thread_ident())
        library.callers -= <int>callers
        if self.lowers:
            library.lowerers -= 1
            if not library.lowerers:
                library.restore_process_count()
            if library.set_own_count:
                (<Setter>library.set_own_count)(own)
        if block is not None:
            block.__exit__(None, None, None)
