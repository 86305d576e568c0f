"""Time calls for `engine.profile`, and count them by op, by who ran them and why, and by the user's line.

A call's time leaves out that of the calls which NumPy's code makes within it, since those are counted themselves.
What an op calls within the engine is part of that op.
"""

cimport cython
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.object cimport PyObject

from engine._core.sharing cimport Section

import functools
import os
import sys


cdef extern from "Python.h":
    """
    #include <chrono>
    struct EngineProfiled { long long nested; void* reason; bool is_engine; };
    static thread_local EngineProfiled engine_profiled;
    #define engine_now() std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count()
    """
    ctypedef struct Profiled "EngineProfiled":
        long long nested  # nanoseconds of the calls within the running one
        void* reason  # why NumPy has the running call: a str that lives for good, or null
        bint is_engine
    Profiled local "engine_profiled"
    long long now "engine_now"()
    void* PyEval_GetFrame()

cdef list tables = []  # of the open profiles
cdef object guard = object()  # of those, and of their totals
cdef dict reasons = {}
is_on = False


def open_table():
    """Start counting into a new dict, which maps (op, reason, file, line) to [calls, nanoseconds]."""
    global is_on
    table = {}
    with cython.critical_section(guard):
        tables.append(table)
        is_on = True
    return table


def close_table(table):
    global is_on
    with cython.critical_section(guard):
        tables[:] = [other for other in tables if other is not table]
        is_on = len(tables) > 0


cdef bint is_within_engine() noexcept:
    return local.is_engine


cdef void begin(Span* span, bint is_engine) noexcept:
    span[0] = Span(now(), local.nested, local.reason, local.is_engine)
    local.nested, local.reason, local.is_engine = 0, NULL, is_engine


cdef void note_fallback(str reason) noexcept:
    if is_on:
        kept = reasons.setdefault(reason, reason)
        local.reason = <void*>kept


cdef void leave_engine(str reason) noexcept:
    """Note that NumPy gets the running call, whose own calls are then counted too."""
    note_fallback(reason)
    local.is_engine = False


cdef void end(const Span* span, str name) noexcept:
    """Count the call. It may have raised, and the exception stays set."""
    cdef PyObject* error[3]
    cdef long long own = now() - span.start - local.nested
    PyErr_Fetch(&error[0], &error[1], &error[2])
    count(name, <str>local.reason if local.reason else "", own)
    PyErr_Restore(error[0], error[1], error[2])
    local.nested = span.outer_nested + now() - span.start
    local.reason, local.is_engine = span.outer_reason, span.outer_is_engine


cdef void count(str name, str reason, long long nanoseconds) noexcept:
    key = (name, reason, *users_line())
    cdef Section section
    section.enter(guard)
    for table in tables:
        totals = table.setdefault(key, [0, 0])
        totals[0] += 1
        totals[1] += nanoseconds


@functools.lru_cache(4096)
def is_library(str path):
    """Return whether a source file belongs to Python, to an installed package or to the engine."""
    folders = tuple([os.path.dirname(module.__file__) + os.sep for module in (os, sys.modules["engine"])])
    return path.startswith((*folders, "<frozen ")) or "site-packages" in path or "dist-packages" in path


cdef tuple users_line():
    """Return the file and line of the innermost frame outside the libraries, or else of the innermost one."""
    cdef void* innermost = PyEval_GetFrame()
    if innermost == NULL:
        return "", 0
    frame = <object>innermost
    while frame is not None and is_library(frame.f_code.co_filename):
        frame = frame.f_back
    frame = frame or <object>innermost
    return frame.f_code.co_filename, frame.f_lineno or 0
