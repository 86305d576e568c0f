"""Tell the recorder where the program stands: in whose code, at which site, under which errstate, with what alive."""

from cpython.contextvars cimport get_value

from engine._core.allocator cimport serve_numpy
from engine._core.sharing cimport shared_item
from engine._fuse.graph cimport Handle, Thread, is_proxy, this_thread
from engine._fuse.reach cimport Reach

import sys
import threading
import warnings

import numpy as np

from engine._core import compat, silence
from engine._fuse import bytecode


cdef extern from "Python.h":
    """
    #include <frameobject.h>
    #define engine_code_of(frame) ((PyObject*)PyFrame_GetCode((PyFrameObject*)(frame)))
    #define engine_offset_in(frame) PyFrame_GetLasti((PyFrameObject*)(frame))
    """
    void* PyEval_GetFrame()
    object code_of "engine_code_of"(object frame)
    int offset_in "engine_offset_in"(object frame)
    Py_ssize_t Py_REFCNT(PyObject*)

cdef bint trusts_counts = bytecode.KNOWS_BORROWING, may_borrow = sys.version_info >= (3, 14)

# Code of these modules passes a proxy on or tests its type, on behalf of its caller.
cdef frozenset TRANSPARENT = frozenset(["engine", "abc", "typing"])
cdef object IS_SCALAR = np.isscalar.__code__, errstate_variable = compat.errstate_variable()
cdef dict warnings_state = vars(warnings), modes = {}
cdef object warnings_context = silence.CONTEXT
cdef list last_errstate = [(None, None)]  # with its mode
cdef long long stamp = 0


cdef object search(Window window, others, list arrays):
    """Prepare a window for proxies, and return its Reach. With an obstacle, no frame counts as the user's."""
    cdef Reach reach = Reach(window.function, others, arrays)
    window.is_searched, window.codes = True, {} if reach.obstacle and not window.is_described else reach.codes
    window.pending, window.handles, window.given, window.originals = {}, {}, [], []
    window.lock = threading.RLock()
    window.is_caching = serve_numpy()
    if reach.catches_warnings and any([each[0] == "error" for each in window.filters]):
        window.filters = None  # a warning must be raised at its statement, so nothing waits
    if reach.obstacle and window.observer is not None:
        window.observer.note_obstacle(reach.obstacle)
    return reach


cdef object facts_for(Window window, frame):
    code = code_of(frame)
    return window.codes.get(<size_t><void*>code)


cdef object users_frame(Window window):
    """Return the innermost frame that is not transparent, or None unless that runs the user's code."""
    cdef void* innermost = PyEval_GetFrame()
    frame = <object>innermost if innermost else None
    window.is_direct = True
    while frame is not None:
        facts = facts_for(window, frame)
        if facts is not None:
            window.facts = facts
            return frame
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in TRANSPARENT and code_of(frame) is not IS_SCALAR:
            return None
        frame, window.is_direct = frame.f_back, False
    return None


cdef bint is_foreign_frame(Window window) except -1:
    return <PyObject*>window != this_thread().window or users_frame(window) is None


cdef object site_in(Window window):
    """Return the running instruction's Site, or None where no proxy may be made.

    `window.is_direct` then says whether that instruction has called the recorder itself.
    """
    cdef Thread* thread = this_thread()
    if thread.busy or <PyObject*>window != thread.window:
        return None
    if not window.is_searched:
        search(window, window.arguments, [])
    frame = users_frame(window)
    return None if frame is None else window.facts.sites[offset_in(frame) >> 1]


cdef bint is_literal(Window window, value) except -1:
    """Return whether a number stands in the code of the last site, so that a stage can embed it. Zeros are equal."""
    facts = window.facts
    return facts is not None and <size_t><void*>value in facts.literals and (type(value) is int or value != 0)


cdef tuple current_mode():
    """Return the floating-point errors that are ignored, or None if one must be handled at its statement."""
    errstate = None if errstate_variable is None else get_value(errstate_variable)
    cdef tuple last = <tuple>shared_item(last_errstate, 0)
    if errstate is None or errstate is not last[0]:
        actions = np.geterr()
        can_wait = actions.pop("under") == "ignore" and {*actions.values()} <= {"ignore", "warn"}
        mode = tuple([name for name, action in actions.items() if action == "ignore"])
        last = last_errstate[0] = errstate, modes.setdefault(mode, mode) if can_wait else None
    return <tuple>last[1]


cdef object current_filters():
    """Do `silence.filters_in_force` with no Python frame."""
    context = None if warnings_context is None else get_value(warnings_context)
    return warnings_state["filters"] if context is None else context._filters


cdef tuple mode_in(Window window):
    """Return the mode for a new node, or None if work cannot wait: the warnings' filters may be others by then."""
    mode = current_mode() if current_filters() is window.filters else None
    if mode is not None:
        window.is_mixed |= window.mode is not None and window.mode is not mode
        window.mode = mode
    return mode


cdef void note_operands(Window window, PyObject** args, Py_ssize_t count) noexcept:
    """Note who holds the proxies among a call's arguments, before the recorder takes references of its own."""
    cdef int index
    for index in range(4):
        window.operands[index] = args[index] if index < count and is_proxy(<object>args[index]) else <PyObject*>NULL
        window.holders[index] = Py_REFCNT(args[index]) - 1 if index < count else 0


cdef set proxies_in(frame, names):
    """Return the addresses of the proxies in these variables of a frame, or with None in all of them."""
    variables = frame.f_locals
    if type(variables) is dict:  # the frame of a module or a class, from which nothing is borrowed
        return set()
    return {id(variables[name]) for name in (variables if names is None else names) if is_proxy(variables.get(name))}


cdef int count_borrowed(Window window, dict holders) except -1:
    """Correct `holders` for the references that the interpreter's stack borrows from variables, which are not counted.

    A callee's parameters may be borrowed too, but then from the operands of a call in the frame above it.
    """
    frame = users_frame(window)
    if frame is None:
        return 0
    cdef set borrowed = set()
    cdef set noted = {<size_t>window.operands[index] for index in range(0 if window.composites else 4)}
    while frame is not None and (facts := facts_for(window, frame)) is not None:
        site = facts.sites[offset_in(frame) >> 1]
        if site.borrowed_operands:
            operands = proxies_in(frame, site.borrowed_operands)
            for address in operands & noted:  # `note_operands` has taken off a reference that there never was
                holders[address] += 1
            borrowed |= operands - noted
        if site.borrowed_below:
            borrowed |= proxies_in(frame, site.borrowed_below)
        frame, noted = frame.f_back, set()
    for address in borrowed if frame is None else borrowed | proxies_in(frame, None):
        holders.pop(address, None)
    return 0


cdef int count_dead(Window window) except -1:
    """Count, for each lazy buffer, the proxies that only the running call and dead variables hold."""
    global stamp
    cdef dict counts = {}
    cdef PyObject* proxy
    cdef int index
    stamp += 1
    if not trusts_counts or this_thread().window != <PyObject*>window or sys.gettrace() is not None:
        return 0
    frame = users_frame(window)
    while frame is not None and (facts := facts_for(window, frame)) is not None:
        if names := facts.sites[offset_in(frame) >> 1].dead:
            variables = frame.f_locals
            for name in names:
                if is_proxy(variables.get(name)):
                    address = id(variables[name])
                    counts[address] = counts.get(address, 0) + 1
            if type(variables) is dict:  # a snapshot, which would keep the values alive
                variables.clear()
        frame = frame.f_back
    holders = {address: Py_REFCNT(<PyObject*><size_t>address) for address in counts}
    for index in range(0 if window.composites else 4):
        if window.operands[index]:
            holders[<size_t>window.operands[index]] = window.holders[index]
    if may_borrow and holders:
        count_borrowed(window, holders)
    for address, count in holders.items():
        proxy = <PyObject*><size_t>address
        if count == counts.get(address, 0) and is_proxy(<object>proxy):
            note_dead((<Handle>proxy).buffer)
    return 0


cdef inline void note_dead(Buffer buffer) noexcept:
    buffer.dead = buffer.dead + 1 if buffer.stamp == stamp else 1
    buffer.stamp = stamp


cdef bint is_needed(Buffer buffer) noexcept:
    """Return whether the program may read a buffer again, as far as the last count of the dead shows."""
    return buffer.proxies > (buffer.dead if buffer.stamp == stamp else 0)
