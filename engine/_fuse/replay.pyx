"""Replay the stages of a pure formula without running its Python.

A function that purity.py accepts is recorded on meta arrays. If it reads no value and no shape of them, its stages
hold for all calls with the same key: dtypes, numbers, and the pattern of equal lengths. A key is recorded when it first
comes or never, so a call that is repeated gets the same bits.
"""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject
from libc.string cimport memcpy

from engine._accelerate.route cimport is_plain_array
from engine._core.sharing cimport shared_item
from engine._fuse.frames cimport current_mode
from engine._fuse.graph cimport limits

import numpy as np

from engine._core.meta_array import from_layout
from engine._fuse import purity
from engine._fuse.observers import NoFormula, TapeObserver

cnp.import_array()


cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* keywords)
    long long PyLong_AsLongLongAndOverflow(object, int* overflow)

cdef enum:
    KEY_BYTES = 512
    MAX_LENGTHS = 64
    MAX_INPUTS = 32
    MAX_TAPES = 16  # of a function
    MAX_RESETS = 3  # after which a function's globals count as changing

cdef object MISSING = purity.MISSING, FLOAT64 = np.float64


cdef bytes key_of(tuple args):
    """Return what selects a tape, or None unless the arguments are numbers and plain arrays in C order."""
    cdef char key[KEY_BYTES]
    cdef Py_ssize_t lengths[MAX_LENGTHS]
    cdef int dim, index, place, overflow, known = 1, end = 0, arrays = 0
    cdef double real
    cdef long long whole
    cdef cnp.ndarray array
    lengths[0] = 1
    for index in range(len(args)):
        value, kind = args[index], type(args[index])
        if end > KEY_BYTES - 70:
            return None
        if kind is float or kind is FLOAT64:
            key[end], real = -1 - (kind is float), value
            memcpy(key + end + 1, &real, 8)
        elif kind is int or kind is bool or value is None:
            key[end] = -3 - (kind is int) - 2 * (kind is bool)
            whole = PyLong_AsLongLongAndOverflow(value or 0, &overflow)
            memcpy(key + end + 1, &whole, 8)
            if overflow:
                return None
        elif not is_plain_array(value) or not cnp.PyArray_IS_C_CONTIGUOUS(array := <cnp.ndarray>value):
            return None
        if not cnp.PyArray_Check(value):
            end += 9
            continue
        if not array.ndim or not cnp.PyArray_SIZE(array):
            return None
        for place in range(index + 1):
            if args[place] is value:
                break
        key[end], key[end + 1], key[end + 2] = array.descr.type_num, array.ndim, place
        key[end + 3] = cnp.PyArray_NBYTES(array) >= 2 * limits.strip_bytes
        end, arrays = end + 4, arrays + 1
        for dim in range(array.ndim):
            place = 0
            while place < known and lengths[place] != array.shape[dim]:
                place += 1
            if place == MAX_LENGTHS:
                return None
            lengths[place], known, key[end] = array.shape[dim], max(known, place + 1), place
            end += 1
    return PyBytes_FromStringAndSize(key, end) if arrays else None


cdef object play(tuple tape, tuple args):
    """Run the steps of a tape, each `(function, inputs, outputs, spent)`, over slots that start with the arguments."""
    cdef PyObject* inputs[MAX_INPUTS]
    cdef list slots = [*args, *<list>tape[0]]
    cdef tuple step, places
    cdef Py_ssize_t index
    for step in <list>tape[1]:
        places = <tuple>step[1]
        for index in range(len(places)):
            inputs[index] = <PyObject*>slots[<Py_ssize_t>places[index]]
        result, places = PyObject_Vectorcall(step[0], inputs, len(places), NULL), <tuple>step[2]
        for index in range(len(places)):
            slots[<Py_ssize_t>places[index]] = result if len(places) == 1 else result[index]
        for place in <tuple>step[3]:
            slots[<Py_ssize_t>place] = None
    return tuple([slots[place] for place in <tuple>tape[2]]) if type(tape[2]) is tuple else slots[<Py_ssize_t>tape[2]]


@cython.final
cdef class Replays:
    """Hold the tapes of one fused function."""

    def __cinit__(self):
        self.known = [None]

    cdef int forget(self) except -1:
        self.known[0], self.resets = None, 0
        return 0

    cdef object call(self, fused, tuple args):
        """Return the function's result, or None if the call cannot be replayed."""
        key = None if self.resets > MAX_RESETS or current_mode() is None else key_of(args)
        if key is None:
            return None
        cdef tuple known = <tuple>shared_item(self.known, 0)
        if known is None or not guards_hold(<list>known[0]):
            proof = purity.Purity(fused.function)
            is_proved = proof.is_pure and not proof.reads_state
            self.resets = self.resets + (known is not None) if is_proved else MAX_RESETS + 1
            self.known[0] = (proof.guards, {}) if self.resets <= MAX_RESETS else None
            return self.call(fused, args)
        tape = (<dict>known[1]).get(key, MISSING)
        tape = record(fused, args, <dict>known[1], key) if tape is MISSING else tape
        try:
            return None if tape is None else play(<tuple>tape, args)
        except (ValueError, TypeError, OverflowError):  # the plain call raises it in NumPy's words
            return None


cdef bint guards_hold(list guards) except -1:
    cdef PyObject* found
    for holder, name, value in guards:
        if type(holder) is not dict:
            if getattr(holder, name, MISSING) is not value:
                return False
            continue
        found = PyDict_GetItem(holder, name)
        if (found if found else <PyObject*>MISSING) != <PyObject*>value:
            return False
    return True


cdef object record(fused, tuple args, dict tapes, bytes key):
    if len(tapes) >= MAX_TAPES:
        return None
    metas = {id(x): from_layout(x.shape, x.dtype) for x in args if cnp.PyArray_Check(x)}
    described = tuple([metas.get(id(x), x) for x in args])
    observer = TapeObserver(fused._name, described)
    try:
        with np.errstate(all="warn", under="ignore"):
            tape = observer.tape_for(fused._run(described, {}, None, observer))
    except (Exception, NoFormula):  # the plain call raises it again, unless it came of the missing values
        tape = None
    # Large arrays gain from strips, which a tape does not have.
    if tape is not None and len(tape[1]) > 1 and max([x.nbytes for x in metas.values()]) >= 2 * limits.strip_bytes:
        tape = None
    return tapes.setdefault(key, tape)
