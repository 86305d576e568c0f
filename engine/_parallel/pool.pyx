"""Run work on OpenMP's threads. This is the engine's only parallel region, and it decides the thread count."""

from cpython.object cimport PyObject
from cython.parallel cimport prange
from libc.stdint cimport uint64_t

from engine._core.fenv cimport REPORTED_FLAGS, fegetenv, fenv_t, feraiseexcept, fesetenv, fetestexcept
from engine._parallel cimport team as teams

import atexit
import contextvars
import operator
import sys
import time

from engine._core import system


cdef extern from * nogil:
    """
    #include <atomic>
    #include <dlfcn.h>
    #include <time.h>
    #ifdef _OPENMP
    #include <omp.h>
    #define ENGINE_OPENMP 1
    #else
    #define ENGINE_OPENMP 0
    #define omp_in_parallel() 0
    #define omp_get_level() 0
    #define omp_get_max_threads() 1
    #define omp_get_num_procs() 1
    #define omp_get_thread_limit() 1
    #endif
    // A wheel has its own copy of libgomp. PyTorch sets its limit in another, which it puts among the global symbols.
    // That one is looked for again whenever the number of imported modules has changed.
    static int engine_openmp_limit(PyObject* modules, int unlimited) {
        int limit = omp_get_max_threads();
    #if defined(_OPENMP) && defined(__linux__) && !defined(__clang__)
        static std::atomic<Py_ssize_t> known_modules;
        static std::atomic<int (*)()> global_limit;
        const Py_ssize_t count = __atomic_load_n(&((PyDictObject*)modules)->ma_used, __ATOMIC_RELAXED);
        if (count != known_modules) {
            global_limit = (int (*)())dlsym(RTLD_DEFAULT, "omp_get_max_threads");
            known_modules = count;
        }
        const auto read = global_limit.load();
        const int other = read ? read() : unlimited;
        if (other != unlimited && (limit == unlimited || other < limit)) limit = other;
    #endif
        return limit;
    }
    static long long engine_nanoseconds() {
        timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec * 1000000000LL + now.tv_nsec;
    }
    struct EngineLocal { int open_blocks, count; uint64_t context_version; };
    static thread_local EngineLocal engine_local;
    """
    enum:
        RELAXED "__ATOMIC_RELAXED"
        ACQUIRE "__ATOMIC_ACQUIRE"
        RELEASE "__ATOMIC_RELEASE"
    ctypedef struct PyThreadState:
        uint64_t context_ver  # changes when the thread switches to another task or context
    ctypedef struct Local "EngineLocal":
        int open_blocks, count
        uint64_t context_version
    const bint ENGINE_OPENMP
    Local local "engine_local"
    PyThreadState* PyGILState_GetThisThreadState()
    bint omp_in_parallel()
    int omp_get_level()
    int omp_get_max_threads()
    int openmp_limit "engine_openmp_limit"(PyObject* modules, int unlimited)
    int omp_get_num_procs()  # unlike the affinity mask, it is not narrowed by OMP_PROC_BIND
    int omp_get_thread_limit()
    long long nanoseconds "engine_nanoseconds"()
    int pthread_atfork(void (*prepare)() noexcept nogil, void*, void (*child)() noexcept nogil)
    Py_ssize_t atomic_fetch_add "__atomic_fetch_add"(Py_ssize_t*, Py_ssize_t, int)
    int atomic_fetch_or "__atomic_fetch_or"(int*, int, int)
    int atomic_exchange "__atomic_exchange_n"(int*, int, int)
    int atomic_load "__atomic_load_n"(int*, int)
    void atomic_store "__atomic_store_n"(int*, int, int)

cdef enum:
    MAX_THREADS = 1024
    PIECES_PER_SHARE = 8
    # See Note [Busy cores]. Times are in nanoseconds.
    MAX_CREDIT = 8000000
    BACKOFF_PER_LOSS = 16
    MAX_BACKOFF = 500000000
    MAX_WAIT_AT_EXIT = 1000000000

cdef struct Share:
    Py_ssize_t next_piece
    int dismissed  # its worker takes no more pieces, and the calling thread does them
    char own_cache_line[116]

cdef struct Region:
    RangeBody body
    void* context
    Py_ssize_t begin, pieces
    Py_ssize_t piece, longer  # the length of a piece, and how many at the start have one element more
    int workers, status, flags
    fenv_t environment
    char own_cache_line[64]  # the workers read all of the above, and would wait after each write beside it
    Py_ssize_t own_pieces  # of the calling thread, which was at them between these times:
    long long own_start, own_end

cdef dict modules = sys.modules
cdef int global_count = 1
cdef int busy = 0  # one region at a time: nested and concurrent calls run on their own thread
cdef Share shares[MAX_THREADS]
cdef long long credit = MAX_CREDIT, serial_until = 0
cdef int default_openmp_count = omp_get_max_threads()
cdef size_t stack_bytes = system.worker_stack_bytes()
cdef bint has_run_team = False, serial = not ENGINE_OPENMP or system.may_have_inherited_team()
cdef object entered = contextvars.ContextVar("engine.threads", default=())  # Blocks, the innermost last

HAS_OPENMP = ENGINE_OPENMP


cdef class Block:
    """Record one entry into a `threads` block."""

    cdef int count
    cdef void* thread  # the address of its thread's `local`, or NULL once it has ended


cdef void before_fork() noexcept nogil:
    """End this thread's workers. In the child, any user of libgomp would wait for them for ever."""
    if not serial and not omp_get_level():
        teams.end_pool()
        teams.last_team = 1


cdef void after_fork_in_child() noexcept nogil:
    global serial
    serial = serial or has_run_team or omp_get_level()


def _before_exit():
    """Make all later calls serial, and wait for a parallel region that a daemon thread is still in.

    A worker that asks for the GIL while Python 3.14 shuts down can crash it, and Clang's OpenMP frees a team that is
    still running. The wait is limited, because a Python body may never return.
    """
    global serial
    cdef long long deadline = nanoseconds() + MAX_WAIT_AT_EXIT
    cdef int worker
    if serial:
        return
    serial = True
    while atomic_exchange(&busy, 1, ACQUIRE) and nanoseconds() < deadline:
        for worker in range(MAX_THREADS):
            atomic_store(&shares[worker].dismissed, 1, RELAXED)
        time.sleep(0.001)


cdef void* read_default_openmp_count(void* unused) noexcept nogil:
    """Read OpenMP's default count. Call it on a new thread, which no limit from threadpoolctl or PyTorch affects."""
    global default_openmp_count
    default_openmp_count = omp_get_max_threads()
    return NULL


cdef list visible_blocks():
    """Return the open blocks of this thread that the running task has entered, or was created in."""
    return [block for block in entered.get() if (<Block>block).thread == &local]


cdef void cache_block_count() noexcept with gil:
    cdef list blocks = visible_blocks()
    local.count = (<Block>blocks.pop()).count if blocks else 0
    local.context_version = PyGILState_GetThisThreadState().context_ver


cdef inline int block_count() noexcept nogil:
    """Return the count of the innermost `threads` block, or 0. Only a read after a task switch takes the GIL."""
    cdef PyThreadState* state = PyGILState_GetThisThreadState() if local.open_blocks else NULL
    if state and state.context_ver != local.context_version:
        cache_block_count()
    return local.count


cdef int thread_count() noexcept nogil:
    if serial:
        return 1
    cdef int limit = openmp_limit(<PyObject*>modules, default_openmp_count)  # as threadpoolctl and PyTorch set it
    return block_count() or (global_count if limit == default_openmp_count else min(global_count, limit))


cdef inline Py_ssize_t first_piece(const Region* region, int worker) noexcept nogil:
    return region.pieces * worker // region.workers


cdef void work(Region* region, int worker) noexcept nogil:
    """Run this worker's share, which keeps its data in one core's cache, and then help with the others' shares."""
    cdef fenv_t own
    cdef Py_ssize_t piece, end, start, stop
    cdef int turn, owner, status, flags
    if worker == 0:
        region.own_start = nanoseconds()
    else:
        fegetenv(&own)
        fesetenv(&region.environment)  # rounding and flush-to-zero are the caller's on every thread
    for turn in range(region.workers):
        owner = (worker + turn) % region.workers
        piece, end = -1, first_piece(region, owner + 1)
        while piece + 1 < end and not atomic_load(&region.status, RELAXED):
            if worker and atomic_load(&shares[worker].dismissed, RELAXED):
                break
            piece = atomic_fetch_add(&shares[owner].next_piece, 1, RELAXED)
            if piece >= end:
                break
            start = region.begin + piece * region.piece + min(piece, region.longer)
            stop = start + region.piece + (piece < region.longer)
            status = teams.run_or_park(region.body, region.context, start, stop)
            if status:
                atomic_store(&region.status, status, RELAXED)
            if worker == 0:
                region.own_pieces += 1
    if worker == 0:
        region.own_end = nanoseconds()
    flags = fetestexcept(REPORTED_FLAGS)
    if flags:
        atomic_fetch_or(&region.flags, flags, RELAXED)
    fesetenv(&own if worker else &region.environment)


cdef void settle(const Region* region, long long start) noexcept nogil:
    """Note [Busy cores]
    A region ends only when every thread has been through it, and one that waits for a core may take milliseconds. So
    each region is compared with what the calling thread would have needed alone, and a capped balance is kept of the
    time saved. When it goes negative, calls run serially for a multiple of the deficit.
    """
    global credit, serial_until
    cdef long long now = nanoseconds()
    if region.own_pieces and not region.status:
        credit += (region.own_end - region.own_start) * region.pieces // region.own_pieces - (now - start)
    elif not region.status:  # a worker has pushed this thread off its core
        credit -= now - start
    credit = min(credit, <long long>MAX_CREDIT)
    if credit < 0:
        serial_until, credit = now + min(-credit * BACKOFF_PER_LOSS, <long long>MAX_BACKOFF), 0


cdef int parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context) noexcept nogil:
    """Call `insistent_parallel_for`, unless threads have lately lost time and no `threads` block asks for them."""
    if (end - begin) // 2 >= grain and not block_count() and nanoseconds() < serial_until:
        return body(context, begin, end)
    return insistent_parallel_for(begin, end, grain, body, context)


cdef int insistent_parallel_for(
    Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context
) noexcept nogil:
    """Call `body` on pieces of [begin, end). No thread wakes for less than two grains of work.

    Floating-point flags raised on any thread end up raised on the calling one.
    """
    global has_run_team
    cdef Region region
    cdef Region* shared = &region
    cdef Py_ssize_t grains = (end - begin) // grain
    cdef int worker, team
    if begin >= end:
        return 0
    team = thread_count() if grains >= 2 else 1
    if team == 1 or omp_in_parallel() or atomic_exchange(&busy, 1, ACQUIRE):
        return body(context, begin, end)
    if not teams.can_start_team(team, stack_bytes):
        atomic_store(&busy, 0, RELEASE)
        return body(context, begin, end)

    has_run_team = True
    region.body, region.context, region.begin = body, context, begin
    region.status = region.flags = 0
    region.workers = min(team, grains)
    region.pieces = region.workers * min(grains // region.workers, <Py_ssize_t>PIECES_PER_SHARE)
    region.piece, region.longer = (end - begin) // region.pieces, (end - begin) % region.pieces
    for worker in range(region.workers):
        shares[worker].next_piece = first_piece(shared, worker)
    fegetenv(&region.environment)
    region.own_pieces = 0
    cdef long long start = nanoseconds()
    # The team is always whole, because libgomp ends the threads that a smaller one leaves out.
    for worker in prange(team, num_threads=team, schedule="static", chunksize=1):
        if worker < shared.workers:
            work(shared, worker)
    settle(shared, start)
    atomic_store(&busy, 0, RELEASE)
    if region.flags:
        feraiseexcept(region.flags)
    return region.status


cdef int checked_count(str name, object count) except -1:
    count = operator.index(count)
    if not 1 <= count <= MAX_THREADS:
        raise ValueError(f"{name}: the number of threads must be from 1 to {MAX_THREADS}, not {count}")
    return count


def get_num_threads():
    """Return the number of threads that a large call from this thread would use."""
    return thread_count()


def set_num_threads(n):
    """Set the number of threads for the whole process, outside `threads` blocks."""
    global global_count
    global_count = checked_count("set_num_threads", n)


cdef class threads:
    """threads(n)\n--\n
Use `n` threads within a `with` block, for the calls of this thread or asyncio task and of no other."""

    cdef int count
    cdef list blocks  # those that are open

    def __cinit__(self, n):
        self.count, self.blocks = checked_count("threads", n), []

    def __enter__(self):
        cdef Block block = Block.__new__(Block)
        block.count, block.thread = self.count, &local
        entered.set((*visible_blocks(), block))
        self.blocks.append(block)
        local.open_blocks += 1
        cache_block_count()

    def __exit__(self, *exception):
        # This task's own block comes last. A generator may be closed by another task, which sees none.
        blocks = [each for each in self.blocks.copy() if (<Block>each).thread == &local]
        cdef Block block = (blocks + [each for each in entered.get() if each in blocks]).pop()
        block.thread = NULL
        self.blocks.remove(block)
        local.open_blocks -= 1
        cache_block_count()


cdef int call_python(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept with gil:
    body, errors = <tuple>context
    try:
        body(begin, end)
    except BaseException as error:
        errors.append(error)
        return 1
    return 0


def python_parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, body):
    """Run `parallel_for` with a Python body, which holds the GIL except where it releases it."""
    cdef list errors = []
    cdef tuple context = (body, errors)
    if grain < 1:
        raise ValueError(f"parallel_for: grain must be at least 1, not {grain}")
    if operator.sub(end, begin).bit_length() > 62:
        raise OverflowError(f"parallel_for: the range from {begin} to {end} is too long")
    with nogil:
        insistent_parallel_for(begin, end, grain, call_python, <void*>context)
    if errors:
        raise errors[0]


global_count = checked_count(
    "ENGINE_NUM_THREADS",
    system.environment_integer("ENGINE_NUM_THREADS", 1)
    or system.usable_cores(min(omp_get_num_procs(), omp_get_thread_limit(), <int>MAX_THREADS)),
)
cdef teams.pthread_t reader
if not serial and not teams.pthread_create(&reader, NULL, read_default_openmp_count, NULL):
    teams.pthread_join(reader, NULL)
pthread_atfork(before_fork, NULL, after_fork_in_child)
atexit.register(_before_exit)
