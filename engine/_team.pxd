"""libgomp ends the process if it cannot start a thread, as under a cap on memory or on processes. So we try first."""

cdef extern from * nogil:
    """
    #include <pthread.h>
    static thread_local int engine_last_team = 1;  // libgomp keeps a pool of this size for the calling thread
    """
    ctypedef struct pthread_t:
        pass
    ctypedef struct pthread_mutex_t:
        pass
    int last_team "engine_last_team"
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
