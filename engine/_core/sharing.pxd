"""Share state between Python threads when there is no GIL. With the GIL, all of this compiles to nothing.

Note [Without the GIL]
Code that needs the GIL to keep other threads out runs in a critical section. Like the GIL, a section is given up
whenever its thread blocks or enters `nogil`, and around a fork, so it cannot deadlock. A frequent read takes no lock:

- An object field is set once, in a section. Replacing one could free the object that another thread has just read.
- A value that is replaced is an item of a list or a dict, and is immutable. Python keeps the reads of a dict safe.
  Read a list with `shared_item`, since Cython indexes a typed list with no such care.
- A table of C structs has a version, and a reader that has met a write discards what it has read.
- A tally that only steers tuning may lose an update.
"""

cdef extern from "Python.h":
    """
    #ifdef Py_GIL_DISABLED
    struct EngineSection {
        PyCriticalSection section;
        bool is_entered = false;
        void enter(PyObject* guard) {
            if (!is_entered) PyCriticalSection_Begin(&section, guard);
            is_entered = true;
        }
        ~EngineSection() { if (is_entered) PyCriticalSection_End(&section); }
    };
    #define engine_fence() __atomic_thread_fence(__ATOMIC_ACQ_REL)
    #define engine_add_to(counter, amount) __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED)
    #define engine_begin_read(version) (__atomic_load_n(version, __ATOMIC_ACQUIRE) & ~1u)
    #define engine_is_unchanged(version, start) (engine_fence(), __atomic_load_n(version, __ATOMIC_RELAXED) == (start))
    #define engine_step_version(version) (engine_fence(), engine_add_to(version, 1), engine_fence())
    #define engine_shared_item PyList_GetItemRef
    #define engine_unshared PyDict_Copy
    #else
    struct EngineSection { void enter(PyObject*) {} };
    #define engine_fence() (void)0
    #define engine_add_to(counter, amount) (*(counter) += (amount))
    #define engine_begin_read(version) 0u
    #define engine_is_unchanged(version, start) ((void)(start), true)
    #define engine_step_version(version) (void)0
    #define engine_shared_item(holder, index) Py_NewRef(PyList_GET_ITEM(holder, index))
    #define engine_unshared Py_NewRef
    #endif
    """
    # A critical section from `enter` to the function's return, for where a `with` block would hold all the rest.
    cdef cppclass Section "EngineSection":
        void enter(object guard)

    object shared_item "engine_shared_item"(list holder, Py_ssize_t index)
    # A user's dict in a form that no other thread changes during a loop over it.
    dict unshared "engine_unshared"(dict mapping)

    # Call it before setting a flag that says that other fields are ready, and after reading that flag.
    void fence "engine_fence"()
    Py_ssize_t add_to "engine_add_to"(Py_ssize_t* counter, Py_ssize_t amount)

    # A writer, in a section, steps the version before and after its change.
    unsigned begin_read "engine_begin_read"(unsigned* version)
    bint is_unchanged "engine_is_unchanged"(unsigned* version, unsigned start)
    void step_version "engine_step_version"(unsigned* version)
