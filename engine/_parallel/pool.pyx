"""The engine's only parallel region, and the one place that decides how many threads it gets."""

from cython.parallel cimport prange

from engine._core.fenv cimport REPORTED_FLAGS, fegetenv, fenv_t, feraiseexcept, fesetenv, fetestexcept
from engine._parallel.team cimport can_start_team, end_team, run_or_park

import operator

from engine._core import system


cdef extern from * nogil:
    """
    #include <pthread.h>
    #include <time.h>
    #ifdef _OPENMP
    #include <omp.h>
    #define ENGINE_OPENMP 1
    #else
    #define ENGINE_OPENMP 0
    #define omp_in_parallel() 0
    #define omp_get_max_threads() 1
    #define omp_get_num_procs() 1
    #define omp_get_thread_limit() 1
    #endif
    static long long engine_nanoseconds() {
        timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec * 1000000000LL + now.tv_nsec;
    }
    static thread_local int engine_local_count = 0;
    """
    enum:
        RELAXED "__ATOMIC_RELAXED"
        ACQUIRE "__ATOMIC_ACQUIRE"
        RELEASE "__ATOMIC_RELEASE"
    const bint ENGINE_OPENMP
    int local_count "engine_local_count"
    bint omp_in_parallel()
    int omp_get_max_threads()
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
    REST_PER_LOSS = 16
    LONGEST_REST = 500000000

cdef struct Share:
    Py_ssize_t next_piece
    char own_cache_line[120]

cdef struct Region:
    RangeBody body
    void* context
    Py_ssize_t begin, pieces
    Py_ssize_t piece, longer  # the length of a piece, and how many at the start have one item more
    int workers, status, flags
    Py_ssize_t own_pieces  # of the calling thread, which was at them between these times:
    long long own_start, own_end
    fenv_t environment

cdef int global_count = 1
cdef int busy = 0  # one region at a time: nested and concurrent calls run on their own thread
cdef Share shares[MAX_THREADS]
cdef long long credit = MAX_CREDIT, resting_until = 0
cdef int usual_openmp_count = omp_get_max_threads()
# libgomp hangs in a forked child once anyone in the parent has run a parallel region.
cdef bint forked = system.was_forked()

HAS_OPENMP = ENGINE_OPENMP


cdef void note_fork() noexcept nogil:
    global forked
    forked = True


cdef int thread_count() noexcept nogil:
    if forked or not ENGINE_OPENMP:
        return 1
    if local_count:
        return local_count
    cdef int limit = omp_get_max_threads()  # which is what threadpoolctl sets
    return global_count if limit == usual_openmp_count else min(global_count, limit)


cdef inline Py_ssize_t first_piece(const Region* region, int worker) noexcept nogil:
    return region.pieces * worker // region.workers


cdef void work(Region* region, int worker) noexcept nogil:
    """Run this worker's share, which keeps its data in one core's cache, and then help with the others' shares."""
    cdef fenv_t own
    cdef Py_ssize_t piece, start
    cdef int turn, owner, status
    if worker == 0:
        region.own_start = nanoseconds()
    fegetenv(&own)
    fesetenv(&region.environment)  # rounding and flush-to-zero are the caller's on every thread
    for turn in range(region.workers):
        owner = (worker + turn) % region.workers
        while not atomic_load(&region.status, RELAXED):
            piece = atomic_fetch_add(&shares[owner].next_piece, 1, RELAXED)
            if piece >= first_piece(region, owner + 1):
                break
            start = region.begin + piece * region.piece + min(piece, region.longer)
            status = run_or_park(region.body, region.context, start, start + region.piece + (piece < region.longer))
            if status:
                atomic_store(&region.status, status, RELAXED)
            if worker == 0:
                region.own_pieces += 1
    if worker == 0:
        region.own_end = nanoseconds()
    atomic_fetch_or(&region.flags, fetestexcept(REPORTED_FLAGS), RELAXED)
    fesetenv(&own)


cdef void settle(const Region* region, long long start) noexcept nogil:
    """Note [Busy cores]
    A region ends only when every thread has been through it, and one that waits for a core may take milliseconds. So
    each region is compared with what the calling thread would have needed alone. Gains are saved up to a limit. Once
    losses have used them up, the threads rest for a multiple of the loss.
    """
    global credit, resting_until
    cdef long long now = nanoseconds()
    if region.own_pieces and not region.status:
        credit += (region.own_end - region.own_start) * region.pieces // region.own_pieces - (now - start)
    elif not region.status:  # a worker has pushed this thread off its core
        credit -= now - start
    credit = min(credit, <long long>MAX_CREDIT)
    if credit < 0:
        resting_until, credit = now + min(-credit * REST_PER_LOSS, <long long>LONGEST_REST), 0


cdef int parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context) noexcept nogil:
    """`insistent_parallel_for`, unless threads have lately lost time and no `threads` block asks for them."""
    if (end - begin) // 2 >= grain and not local_count and nanoseconds() < resting_until:
        return body(context, begin, end)
    return insistent_parallel_for(begin, end, grain, body, context)


cdef int insistent_parallel_for(
    Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context
) noexcept nogil:
    """Call `body` on pieces of [begin, end). No thread wakes for less than two grains of work.

    Floating-point flags raised on any thread end up raised on the calling one.
    """
    cdef Region region
    cdef Region* shared = &region
    cdef Py_ssize_t grains = (end - begin) // grain
    cdef int worker, team
    if begin >= end:
        return 0
    team = thread_count() if grains >= 2 else 1
    if team == 1 or omp_in_parallel() or atomic_exchange(&busy, 1, ACQUIRE):
        return body(context, begin, end)
    if not can_start_team(team):
        atomic_store(&busy, 0, RELEASE)
        return body(context, begin, end)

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
    """The number of threads that a large call from this thread would use."""
    return thread_count()


def set_num_threads(n):
    """Set the number of threads for the whole process, outside `threads` blocks."""
    global global_count
    global_count = checked_count("set_num_threads", n)


cdef class threads:
    """`with threads(n):` makes the calls of this thread, and of no other, use n threads."""

    cdef int count
    cdef dict outer  # by thread, the counts to go back to

    def __cinit__(self, n):
        self.count = checked_count("threads", n)
        self.outer = {}

    def __enter__(self):
        global local_count
        self.outer.setdefault(<size_t>&local_count, []).append(local_count)
        local_count = self.count

    def __exit__(self, *exception):
        global local_count
        local_count = self.outer[<size_t>&local_count].pop()


cdef int call_python(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept with gil:
    body, errors = <tuple>context
    try:
        body(begin, end)
    except BaseException as error:
        errors.append(error)
        return 1
    return 0


def python_parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, body):
    """`parallel_for` with a Python body, which holds the GIL except where it releases it."""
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
pthread_atfork(end_team, NULL, note_fork)
