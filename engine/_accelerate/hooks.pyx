"""Swap the pointers through which Python calls NumPy's functions, methods and indexing, and put them back.

All are fields of CPython's published structures: an object's vectorcall pointer, a PyMethodDef's `ml_meth`, and
ndarray's mapping slots. So a function is hooked however it was imported or bound. Swapping runs no Python code and
is in a critical section on `guard`, so a forked child sees all of a change or none. A hook stays valid for good, since
a call may still be inside it, or another library may have wrapped it, after the last exit.
"""

cimport numpy as cnp
from cpython.dict cimport PyDict_GetItem, PyDict_Next
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Fast_ITEMS

from engine._accelerate.indexing cimport Assignment, Subscript, get_item, has_index_array, is_left_to_numpy, set_item
from engine._accelerate.route cimport AUTOMATIC, Call, Route, call_function
from engine._core.sharing cimport Section, fence

import types

import numpy as np

cnp.import_array()


cdef extern from "Python.h":
    """
    #include <utility>
    // A method's C function is not told which method it is, so each hook has an entry point of its own. Every calling
    // convention has at most four arguments, each in one register.
    constexpr int ENGINE_HOOKS = 768;
    static PyObject* (*engine_serve)(void*, void*, void*, void*, int);
    template <int Number>
    static PyObject* engine_entry(void* a, void* b, void* c, void* d) { return engine_serve(a, b, c, d, Number); }
    template <int... Numbers>
    static void* engine_entry_at(int number, std::integer_sequence<int, Numbers...>) {
        static void* const entries[] = {(void*)engine_entry<Numbers>...};
        return entries[number];
    }
    #define engine_entry_of(number) engine_entry_at(number, std::make_integer_sequence<int, ENGINE_HOOKS>())
    #define engine_vectorcall_place(f) (PyType_HasFeature(Py_TYPE(f), Py_TPFLAGS_HAVE_VECTORCALL) \
        ? (void**)((char*)(f) + Py_TYPE(f)->tp_vectorcall_offset) : nullptr)
    #define engine_method_of(f) \
        (PyCFunction_Check(f) ? ((PyCFunctionObject*)(f))->m_ml : ((PyMethodDescrObject*)(f))->d_method)
    #define engine_mapping_of(kind) ((PyTypeObject*)(kind))->tp_as_mapping
    static thread_local int engine_fused_depth = 0;
    """
    enum:
        MAX_HOOKS "ENGINE_HOOKS"
        METH_VARARGS, METH_KEYWORDS, METH_NOARGS, METH_FASTCALL, METH_COEXIST
    ctypedef struct PyMethodDef:
        void* ml_meth
        int ml_flags
    ctypedef struct PyMappingMethods:
        void* mp_subscript
        void* mp_ass_subscript
    PyObject* (*server "engine_serve")(void*, void*, void*, void*, int) noexcept
    void* entry_of "engine_entry_of"(int number)
    void** vectorcall_place "engine_vectorcall_place"(object)
    PyMethodDef* method_of "engine_method_of"(object)
    PyMappingMethods* mapping_of "engine_mapping_of"(object)
    Py_ssize_t PyVectorcall_NARGS(size_t)
    int fused_depth "engine_fused_depth"  # of this thread

ctypedef PyObject* (*Function)(void*, void*, void*, void*) noexcept

cdef enum:
    VECTORCALL = -1  # beside the flags of a PyMethodDef
    MAX_ARGUMENTS = 16
    # Swapping every pointer costs more than a small fused call, so the hooks stay in place after one, until NumPy has
    # been called so many times with no fused function running.
    MAX_IDLE_CALLS = 1000

cdef struct Hook:
    void** place  # null once the hook has failed its check
    void* original
    void* entry
    int* flags  # of a built-in function; see Note [Built-in functions]
    int convention
    bint is_method, is_installed
    PyObject* function
    PyObject* route  # or, for a method of ufuncs, a dict of routes by ufunc; null if the hook only watches results

cdef object guard = object()
cdef Hook hooks[MAX_HOOKS]
cdef int hook_count = 0
cdef Hook* subscript_hook = NULL
cdef Hook* assignment_hook = NULL
cdef list kept = []
cdef set places = set()
cdef int users = 0, blocks = 0  # all that need the hooks in place, and the `accelerate` blocks among them
cdef int fused_calls = 0, idle_calls = 0  # those running in all threads, and NumPy's since the last of them began
cdef bint is_lingering = False  # fused functions count as one user
cdef Py_ssize_t min_size = AUTOMATIC
cdef const Watcher* watcher = NULL
# A hook that gets this array returns that answer, to show that it is reached with its arguments in their places.
cdef object PROBE = np.empty(0), ANSWER = object()

left_out = []  # the functions whose hooks failed their check


cdef inline PyObject* answer() noexcept:
    Py_INCREF(ANSWER)
    return <PyObject*>ANSWER


cdef PyObject* call_original(const Call* call) noexcept:
    return (<Function>call.function)(call.raw[0], call.raw[1], call.raw[2], call.raw[3])


cdef inline bint is_idle() noexcept:
    """Return whether this thread's calls are left to NumPy, and end the lingering of the hooks when it is time."""
    global idle_calls
    if blocks or fused_depth:
        return False
    if is_lingering and not fused_calls:
        idle_calls += 1
        if idle_calls > MAX_IDLE_CALLS:
            stop_lingering()
    return True


cdef void stop_lingering() noexcept:
    global is_lingering
    cdef Section section
    section.enter(guard)
    if is_lingering and not fused_calls:
        is_lingering = False
        remove_user()


cdef inline PyObject* proxy_in(PyObject* index) noexcept:
    """Return the first proxy in an index, or null."""
    if <void*>index.ob_type == watcher.proxy_type:
        return index
    for part in <tuple>index if type(<object>index) is tuple else ():
        if <void*>(<PyObject*>part).ob_type == watcher.proxy_type:
            return <PyObject*>part
    return NULL


cdef PyObject* serve(void* a, void* b, void* c, void* d, int number) noexcept:
    cdef const Hook* hook = &hooks[number]
    cdef Call call
    if is_idle():
        return (<Function>hook.original)(a, b, c, d)
    call.original, call.function, call.size = call_original, hook.original, -1
    call.raw[:] = [a, b, c, d]
    call.args, call.given, call.names = <PyObject**>b, <Py_ssize_t>c, <PyObject*>d
    if hook.convention == VECTORCALL:
        call.given = PyVectorcall_NARGS(<size_t>c)
    elif hook.convention == METH_NOARGS:
        call.given, call.names = 0, <PyObject*>NULL
    elif not hook.convention & METH_KEYWORDS:
        call.names = NULL
    if hook.convention != VECTORCALL and hook.convention & METH_VARARGS:
        call.args, call.given, call.names = PySequence_Fast_ITEMS(<object>b), len(<tuple>b), <PyObject*>NULL
        return serve_gathered(hook, &call, <PyObject*>c if hook.convention & METH_KEYWORDS else <PyObject*>NULL)
    return serve_gathered(hook, &call, NULL) if hook.is_method else serve_call(hook, &call)


cdef PyObject* serve_gathered(const Hook* hook, Call* call, PyObject* keywords) noexcept:
    """Serve a call whose array, or whose keywords in a dict, must first be put beside the other arguments."""
    cdef PyObject* args[MAX_ARGUMENTS]
    cdef PyObject* name
    cdef Py_ssize_t index, position = 0, count = call.given + (len(<tuple>call.names) if call.names else 0)
    if count + (len(<dict>keywords) if keywords else 0) >= MAX_ARGUMENTS:
        return call_original(call)
    args[0] = <PyObject*>call.raw[0]
    for index in range(count):
        args[hook.is_method + index] = call.args[index]
    call.args, call.given = args, call.given + hook.is_method
    if keywords:
        names = tuple(<dict>keywords)
        call.names, count = <PyObject*>names, call.given
        while PyDict_Next(<dict>keywords, &position, &name, &args[count]):
            count += 1
    return serve_call(hook, call)


cdef inline PyObject* serve_call(const Hook* hook, const Call* call) noexcept:
    cdef PyObject* route = hook.route
    if call.given and call.args[0] == <PyObject*>PROBE:
        return answer()
    cdef PyObject* function = hook.function
    if route and type(<object>route) is dict:
        route = PyDict_GetItem(<dict>route, <object>call.raw[0])
        function = <PyObject*>(<Route>route).function if route else route
    if fused_depth and watcher and function:
        return watcher.call(function, route, call, min_size)
    return (<Route>route).call(call, min_size) if route else call_original(call)


cdef PyObject* subscript(PyObject* array, PyObject* index) noexcept:
    cdef PyObject* proxy = proxy_in(index) if fused_calls and fused_depth else <PyObject*>NULL
    if not (proxy or has_index_array(<object>index)) or is_idle() or not cnp.PyArray_CheckExact(<object>array):
        return (<Subscript>subscript_hook.original)(array, index)
    if array == <PyObject*>PROBE:
        return answer()
    if proxy:
        return watcher.subscript(array, index, proxy)
    return get_item(<cnp.ndarray>array, <object>index, <Subscript>subscript_hook.original, min_size)


cdef int assignment(PyObject* array, PyObject* index, PyObject* value) noexcept:
    cdef Assignment original = <Assignment>assignment_hook.original
    cdef PyObject* proxy
    cdef int status
    if value == NULL or is_idle() or not cnp.PyArray_CheckExact(<object>array):
        return original(array, index, value)
    if array == <PyObject*>PROBE:
        return 0
    if fused_depth and watcher:
        proxy = value if <void*>value.ob_type == watcher.proxy_type else proxy_in(index)
        status = watcher.assign(array, index, value, proxy)
        if status:
            return min(status, 0)
    if is_left_to_numpy(<cnp.ndarray>array, <object>index, min_size):
        return original(array, index, value)
    return set_item(<cnp.ndarray>array, <object>index, <object>value, original, min_size)


server = serve


cdef inline void install(Hook* hook) noexcept:
    if hook.place and not hook.is_installed:
        hook.original = hook.place[0]
        fence()
        hook.place[0], hook.is_installed = hook.entry, True
        if hook.flags:
            hook.flags[0] |= METH_COEXIST


cdef inline void restore(Hook* hook) noexcept:
    """Put the original back, unless another library has put its own function in since."""
    if hook.place and hook.place[0] == hook.entry:
        hook.place[0], hook.is_installed = hook.original, False
        if hook.flags:
            hook.flags[0] &= ~METH_COEXIST


cdef void add_user() noexcept:
    global users
    cdef int number
    users += 1
    for number in range(hook_count if users == 1 else 0):
        install(&hooks[number])


cdef void remove_user() noexcept:
    global users
    cdef int number
    users -= 1
    for number in range(0 if users else hook_count):
        restore(&hooks[number])


def set_blocks(int count, size):
    """Say how many `accelerate` blocks are open, and the `min_size` of the newest, or None."""
    global blocks, min_size
    cdef Section section
    section.enter(guard)
    min_size = AUTOMATIC if size is None else size
    if count and not blocks:
        add_user()
    elif blocks and not count:
        remove_user()
        stop_lingering()
    blocks = count


cdef int enter_thread(const Watcher* own) except -1:
    """Turn the hooks on for this thread alone."""
    global fused_calls, fused_depth, idle_calls, is_lingering, watcher
    cdef Section section
    section.enter(guard)
    if not is_lingering:
        is_lingering = True
        add_user()
    watcher, fused_depth, fused_calls, idle_calls = own, fused_depth + 1, fused_calls + 1, 0
    return 0


cdef void leave_thread() noexcept:
    global fused_calls, fused_depth
    cdef Section section
    section.enter(guard)
    fused_depth, fused_calls = fused_depth - 1, fused_calls - 1


cdef Hook* add(function, void** place, void* entry, int convention, bint is_method, route, check) except? NULL:
    """Add a hook, and keep it if `check()` then gives the answer. Only a failing check lets another thread in."""
    global hook_count, fused_depth
    cdef Section section
    section.enter(guard)
    cdef Hook* hook = &hooks[hook_count]
    if <size_t>place in places:
        return NULL
    if place and place[0] and hook_count < MAX_HOOKS:
        if entry == NULL:
            entry = entry_of(hook_count)
        hook[0] = Hook(place, NULL, entry, NULL, convention, is_method, False, <PyObject*>function, NULL)
        if convention == VECTORCALL and isinstance(function, types.BuiltinFunctionType):
            hook.flags = &method_of(function).ml_flags
        hook.route = <PyObject*>NULL if route is None else <PyObject*>route
        hook_count, fused_depth = hook_count + 1, fused_depth + 1
        kept.append((function, route))
        places.add(<size_t>place)
        install(hook)
        try:
            is_sound = check(function) is ANSWER
        except Exception:
            is_sound = False
        finally:
            fused_depth -= 1
        if not (is_sound and users):
            restore(hook)
        if is_sound:
            return hook
        hook.place = NULL
    left_out.append(function)
    return NULL


def call_with_probe(function):
    return function(PROBE)


# Note [Built-in functions]
# The hash of a function such as `np.zeros` follows its `ml_meth`, and Numba and Pint keep these functions in dicts. So
# the vectorcall pointer is swapped in its place. The interpreter bypasses that pointer in a warm loop if the function's
# flags are exactly those that it expects, so METH_COEXIST, which means nothing to a function, is set meanwhile.
def hook_function(function, Route route):
    """Hook a ufunc, a function with `__array_function__` dispatch, or a built-in one. `route` may be None."""
    add(function, vectorcall_place(function), NULL, VECTORCALL, False, route, call_with_probe)


def hook_method(descriptor, Route route not None):
    """Hook one of ndarray's methods."""
    hook_definition(descriptor, True, route, call_with_probe)


def hook_ufunc_method(descriptor, dict routes not None):
    """Hook a method of all ufuncs. `routes` has those for which it is served, and may grow."""
    hook_definition(descriptor, False, routes, lambda method: method(np.add, PROBE))


cdef int hook_definition(function, bint is_method, route, check) except -1:
    cdef int flags = method_of(function).ml_flags if isinstance(function, types.MethodDescriptorType) else 0
    if flags & ~METH_KEYWORDS in (METH_FASTCALL, METH_VARARGS) or flags == METH_NOARGS:
        add(function, <void**>&method_of(function).ml_meth, NULL, flags, is_method, route, check)
    else:
        left_out.append(function)
    return 0


def read_probe(function):
    return PROBE[[0]]


def write_probe(function):
    PROBE[[0]] = 0
    return ANSWER


def hook_indexing():
    global subscript_hook, assignment_hook
    cdef PyMappingMethods* slots = mapping_of(np.ndarray)
    cdef Section section
    section.enter(guard)
    if subscript_hook == NULL:
        subscript_hook = &hooks[hook_count]
        add(np.ndarray.__getitem__, <void**>&slots.mp_subscript, <void*>subscript, 0, False, None, read_probe)
        assignment_hook = &hooks[hook_count]
        add(np.ndarray.__setitem__, <void**>&slots.mp_ass_subscript, <void*>assignment, 0, False, None, write_probe)


def count_installed():
    """Return how many of NumPy's pointers lead to a hook now."""
    return sum([hooks[at].place != NULL and hooks[at].place[0] == hooks[at].entry for at in range(hook_count)])


cdef class Forwarder:
    """Forwarder(route, function)

    Call a Route in place of a Python function, of which `function` is a copy.
    """

    cdef Route route
    cdef object function

    def __cinit__(self, Route route not None, function):
        self.route, self.function = route, function

    def __call__(self, *args, **kwargs):
        cdef Call call
        values, names = args + tuple(kwargs.values()), tuple(kwargs)
        call.args, call.given, call.size = PySequence_Fast_ITEMS(values), len(args), -1
        call.names = <PyObject*>names if names else <PyObject*>NULL
        call.original, call.function = call_function, <void*>self.function
        return owned(self.route.call(&call, min_size))


cdef extern from *:
    object owned "(PyObject*)"(PyObject*)  # takes over a new reference, or raises for null
