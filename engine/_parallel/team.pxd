"""The life of OpenMP's threads, where it could end or hang the process."""

cdef extern from * nogil:
    """
    #include <pthread.h>
    #include <unistd.h>
    #ifdef _OPENMP
    #include <omp.h>
    #define engine_end_pool() (omp_pause_resource_all(omp_pause_soft) == 0)
    #else
    #define engine_end_pool() true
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
    ctypedef struct pthread_t:
        pass
    ctypedef struct pthread_mutex_t:
        pass
    int last_team "engine_last_team"
    bint end_pool "engine_end_pool"()
    # Python ends a thread that asks for the GIL during shutdown by unwinding it, which inside a parallel region would
    # abort the process. Such a thread waits here for the process to end.
    int run_or_park "engine_run_or_park"(
        int (*body)(void*, Py_ssize_t, Py_ssize_t) noexcept nogil, void* context, Py_ssize_t begin, Py_ssize_t end
    )
    int pthread_create(pthread_t*, void*, void* (*)(void*) noexcept nogil, void*)
    int pthread_join(pthread_t, void**)
    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_destroy(pthread_mutex_t*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)


cdef inline void* pass_gate(void* gate) noexcept nogil:
    pthread_mutex_lock(<pthread_mutex_t*>gate)
    pthread_mutex_unlock(<pthread_mutex_t*>gate)
    return NULL


cdef inline bint can_run_together(int count, pthread_mutex_t* gate) noexcept nogil:
    """The threads wait at the locked gate until the last one has started or failed to."""
    cdef pthread_t thread
    cdef bint rest
    if not count or pthread_create(&thread, NULL, pass_gate, gate):
        pthread_mutex_unlock(gate)
        return not count
    rest = can_run_together(count - 1, gate)
    pthread_join(thread, NULL)
    return rest


cdef inline bint can_start_team(int team) noexcept nogil:
    """libgomp ends the process if it cannot start a thread, as under a cap on memory or processes. So we try first."""
    global last_team
    cdef pthread_mutex_t gate
    cdef bint possible = True
    if team > last_team:
        pthread_mutex_init(&gate, NULL)
        pthread_mutex_lock(&gate)
        possible = can_run_together(team - last_team, &gate)
        pthread_mutex_destroy(&gate)
    if possible:
        last_team = team
    return possible


cdef inline void end_team() noexcept nogil:
    """Before a fork. In the child, any library that uses libgomp would wait for the pool's threads for ever."""
    global last_team
    if last_team > 1 and end_pool():
        last_team = 1
