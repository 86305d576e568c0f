"""Start and end OpenMP's threads in ways that cannot end or hang the process."""

cdef extern from * nogil:
    """
    #include <pthread.h>
    #include <unistd.h>
    #ifdef _OPENMP
    #include <omp.h>
    #define engine_end_pool() omp_pause_resource_all(omp_pause_soft)
    #else
    #define engine_end_pool()
    #endif
    template <class Body>
    static int engine_run_or_park(Body body, void* context, Py_ssize_t begin, Py_ssize_t end) {
        struct Guard {
            bool returned = false;
            ~Guard() { while (!returned) pause(); }
        } guard;
        const int status = body(context, begin, end);
        guard.returned = true;
        return status;
    }
    static thread_local int engine_last_team = 1;  // libgomp keeps a pool of this size for the calling thread
    """
    ctypedef int pthread_t  # these three are opaque
    ctypedef int pthread_attr_t
    ctypedef int pthread_mutex_t
    int last_team "engine_last_team"
    void end_pool "engine_end_pool"()  # ends the calling thread's workers, whichever library started them
    # Python ends a thread that asks for the GIL during shutdown by unwinding it, which inside a parallel region would
    # abort the process. Such a thread waits here for the process to end.
    int run_or_park "engine_run_or_park"(
        int (*body)(void*, Py_ssize_t, Py_ssize_t) noexcept nogil, void* context, Py_ssize_t begin, Py_ssize_t end
    )
    int pthread_attr_init(pthread_attr_t*)
    int pthread_attr_destroy(pthread_attr_t*)
    int pthread_attr_setstacksize(pthread_attr_t*, size_t)
    int pthread_create(pthread_t*, pthread_attr_t*, void* (*)(void*) noexcept nogil, void*)
    int pthread_join(pthread_t, void**)
    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_destroy(pthread_mutex_t*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)


cdef inline void* pass_gate(void* gate) noexcept nogil:
    pthread_mutex_lock(<pthread_mutex_t*>gate)
    pthread_mutex_unlock(<pthread_mutex_t*>gate)
    return NULL


cdef inline bint can_run_together(int count, pthread_attr_t* attributes, pthread_mutex_t* gate) noexcept nogil:
    """Start `count` threads, which wait at the locked gate until the last one has started or failed to."""
    cdef pthread_t thread
    cdef bint rest
    if not count or pthread_create(&thread, attributes, pass_gate, gate):
        pthread_mutex_unlock(gate)
        return not count
    rest = can_run_together(count - 1, attributes, gate)
    pthread_join(thread, NULL)
    return rest


cdef inline bint can_start_team(int team, size_t stack_bytes) noexcept nogil:
    """Try starting threads like the team's, because libgomp ends the process if it cannot start one."""
    global last_team
    cdef pthread_attr_t attributes
    cdef pthread_mutex_t gate
    cdef bint possible = True
    if team > last_team:
        pthread_attr_init(&attributes)
        pthread_attr_setstacksize(&attributes, stack_bytes)  # it refuses 0, and the default stays
        pthread_mutex_init(&gate, NULL)
        pthread_mutex_lock(&gate)
        possible = can_run_together(team - last_team, &attributes, &gate)
        pthread_mutex_destroy(&gate)
        pthread_attr_destroy(&attributes)
    last_team = team if possible else last_team
    return possible
