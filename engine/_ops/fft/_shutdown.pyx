"""Keep a daemon thread that is in one of SciPy's transforms from aborting the process at its exit.

Before 3.14, Python ends a thread that asks for the GIL during shutdown by unwinding it. SciPy's module asks from a C++
destructor, where unwinding calls `std::terminate`. With this handler, the thread waits there for the process to end.
"""

import atexit


cdef extern from *:
    """
    #include <exception>
    #include <pthread.h>
    #include <unistd.h>
    #if PY_VERSION_HEX < 0x030D0000
    #define Py_IsFinalizing _Py_IsFinalizing
    #endif
    static void engine_park_on_terminate() {
        static const pthread_t exiting = pthread_self();
        static const std::terminate_handler previous = std::set_terminate([] {
            while (Py_IsFinalizing() && !pthread_equal(pthread_self(), exiting)) pause();
            previous();
        });
    }
    """
    void engine_park_on_terminate()


atexit.register(lambda: engine_park_on_terminate())
