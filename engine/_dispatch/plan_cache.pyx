"""Describe a call's arguments by a key, and keep a bounded cache of plans by key.

A key holds all that an op's Python code can learn from placeholders: dtypes, shapes, strides, flags, which written
arrays overlap another argument, and the values of settings.
"""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.string cimport memcmp, memcpy

from engine._core.overlap cimport bounds_overlap
from engine._core.plan cimport Symbol
from engine._core.planning cimport new_placeholder, new_value
from engine._core.sharing cimport shared_item
from engine._dispatch.parser cimport ARRAY, INDEX, MAX_PARAMETERS, OPAQUE, OPERAND, OPERANDS, SETTING, TERMS

import numpy as np

from engine._core.compat import NO_VALUE

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_number(value) (PyArray_IsScalar(value, Number) || PyArray_IsScalar(value, Bool))
    """
    bint is_numpy_number "engine_is_numpy_number"(object)
    object PyArray_FromScalar(object, cnp.PyArray_Descr*)
    void* PyDataType_METADATA(cnp.dtype)
    long long PyLong_AsLongLongAndOverflow(object, int* overflow)

cdef enum:
    SETS = 1024
    WAYS = 4  # plans in a set, the newest first
    MAX_BYTES = 1 << 25  # of all plans, with their keys and tables
    MAX_LISTED = 64  # small arrays in a list; the benchmark order.Joins measures it
    SMALL_LISTED = 4096  # elements
    MAX_DEPTH = 64  # of nested lists
    PRIVATE_FLAGS = -65536  # NumPy's, such as "warn on write"
    KEYED_FLAGS = 0x0500  # aligned and writeable


@cython.final
cdef class Entry:
    cdef uint64_t hash
    cdef bytes words
    cdef Py_ssize_t nbytes
    cdef object action
    cdef object keeps  # the objects whose addresses are in the key


# A set is a tuple, which is replaced whole. So a reader needs no lock, with or without the GIL.
cdef list sets = [()] * SETS
cdef object guard = object()  # of writes to `sets` and `total_bytes`
cdef uint64_t seen_hashes[<int>SETS * <int>WAYS]
cdef Py_ssize_t total_bytes = 0
cdef object no_value = NO_VALUE
cdef type ndarray = np.ndarray


cdef object find(const Key* key):
    """Return what was stored under `key`, or None."""
    cdef Entry entry
    for entry in <tuple>shared_item(sets, (key.hash >> 32) % SETS):
        if entry.hash == key.hash and len(entry.words) == 8 * key.size:
            if memcmp(<const char*>entry.words, key.words, 8 * key.size) == 0:
                return entry.action
    return None


cdef bint was_seen(const Key* key) noexcept:
    """Note a key, and return whether it was noted lately. A wrong answer, as after a race, only costs time."""
    cdef uint64_t* slot = &seen_hashes[(key.hash >> 32) % (SETS * WAYS)]
    cdef bint seen = slot[0] == key.hash
    slot[0] = key.hash
    return seen


cdef int store(const Key* key, object action, Py_ssize_t nbytes, object keeps) except -1:
    global total_bytes
    cdef Entry entry = Entry.__new__(Entry)
    cdef Py_ssize_t index = (key.hash >> 32) % SETS
    entry.hash, entry.action, entry.keeps, entry.nbytes = key.hash, action, keeps, nbytes + 64 * key.size
    if entry.nbytes > MAX_BYTES // 4:
        return 0
    entry.words = PyBytes_FromStringAndSize(<const char*>key.words, 8 * key.size)
    with cython.critical_section(guard):
        if total_bytes + entry.nbytes > MAX_BYTES:
            clear()
        older = <tuple>sets[index]
        sets[index] = (entry,) + older[:WAYS - 1]
        total_bytes += entry.nbytes - ((<Entry>older[WAYS - 1]).nbytes if len(older) == WAYS else 0)
    return 0


def clear():
    """Forget every plan."""
    global total_bytes
    with cython.critical_section(guard):
        _forgotten = sets[:]  # freeing a plan may let another thread in, so that comes last
        for index in range(SETS):
            sets[index] = ()
        total_bytes = 0


def info():
    """Return the number of cached plans, and an estimate of their bytes."""
    return sum([len(entries) for entries in sets]), total_bytes


cdef void free_key(Key* key) noexcept:
    if key.words != key.inline_words:
        PyMem_Free(key.words)
    key.words = key.inline_words


cdef int grow(Key* key) except -1:
    cdef uint64_t* words = <uint64_t*>PyMem_Malloc(32 * key.capacity)
    if words == NULL:
        raise MemoryError("no memory is left to describe the arguments")
    memcpy(words, key.words, 8 * key.size)
    free_key(key)
    key.words, key.capacity = words, 4 * key.capacity
    return 0


cdef inline int put(Key* key, uint64_t word) except -1:
    if key.size == key.capacity:
        grow(key)
    key.words[key.size] = word
    key.size += 1
    key.hash = ((key.hash << 23 | key.hash >> 41) ^ word) * 0x9e3779b97f4a7c15ULL
    return 0


cdef int put_bytes(Key* key, const void* data, Py_ssize_t size) except -1:
    cdef uint64_t word
    cdef Py_ssize_t start
    put(key, size)
    for start in range(0, size, 8):
        word = 0
        memcpy(&word, <const char*>data + start, min(8, size - start))
        put(key, word)
    return 0


cdef object take_array(Key* key, cnp.ndarray array, type origin, list frame, Plan plan):
    cdef int dim, flags = cnp.PyArray_FLAGS(array)
    cdef uint64_t facts = array.ndim | (flags & KEYED_FLAGS)
    if flags & PRIVATE_FLAGS:
        key.finds |= HAS_OTHERS
    if not flags & cnp.NPY_ARRAY_ALIGNED:
        facts |= <size_t>array.data % 16 << 12
    if array.descr.type_num <= cnp.NPY_CLONGDOUBLE and PyDataType_METADATA(array.descr) == NULL:
        put(key, facts | 1 << 16 | cnp.PyArray_ISBYTESWAPPED(array) << 17 | array.descr.type_num << 18)
    else:
        put(key, facts)
        put(key, id(array.descr))
    for dim in range(array.ndim):
        put(key, array.shape[dim])
        put(key, array.strides[dim])
    frame.append(array)
    return None if plan is None else new_placeholder(plan, array, origin)


cdef inline bint is_python_number(object value) noexcept:
    return type(value) is float or type(value) is int or type(value) is bool or type(value) is complex


cdef inline bint is_small_array(object value) noexcept:
    return cnp.PyArray_CheckExact(value) and cnp.PyArray_SIZE(<cnp.ndarray>value) < SMALL_LISTED


cdef bint is_plain_list(object values, int depth) except -1:
    for value in values:
        if type(value) is list or type(value) is tuple:
            if depth == MAX_DEPTH or not is_plain_list(value, depth + 1):
                return False
        elif not (is_python_number(value) or cnp.PyArray_CheckExact(value) or is_numpy_number(value)):
            return False
    return True


cdef cnp.ndarray converted(object value):
    """Return `np.asarray(value)`. NumPy's search for a dtype would take longer than the rest of a small call."""
    cdef int overflow = 0
    cdef cnp.ndarray array
    if type(value) is float:
        array = cnp.PyArray_SimpleNew(0, NULL, cnp.NPY_FLOAT64)
        (<double*>array.data)[0] = value
    elif type(value) is int:
        array = cnp.PyArray_SimpleNew(0, NULL, cnp.NPY_INT64)
        (<long long*>array.data)[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    else:
        return PyArray_FromScalar(value, NULL) if is_numpy_number(value) else cnp.PyArray_FROM_O(value)
    return cnp.PyArray_FROM_O(value) if overflow else array


cdef int find_symbols(Key* key, object value, int depth) except -1:
    """Flag the key for a value that it cannot describe, and for any placeholders within that value."""
    key.finds |= HAS_SYMBOLS if isinstance(value, Symbol) else HAS_OTHERS
    if (type(value) is list or type(value) is tuple) and depth < 2:
        for item in value:
            find_symbols(key, item, depth + 1)
    return 0


cdef object take(Key* key, object value, int role, list frame, Plan plan, int depth):
    """Add an argument to the key, and its arrays to the frame. With a plan, return what stands for the argument."""
    cdef int overflow = 0
    cdef Py_ssize_t size
    cdef double parts[4]
    cdef const char* text
    cdef type kind = type(value)
    put(key, <size_t><void*>kind)
    cdef int item_role = ARRAY if role == OPERANDS else OPERAND if role == INDEX else role
    if role == INDEX:
        role = OPERANDS if kind is tuple else OPERAND
    elif role == TERMS and depth == 1 and kind is not tuple and kind is not list:
        role = ARRAY
    if kind is ndarray and role != SETTING and role != OPAQUE:
        return take_array(key, <cnp.ndarray>value, kind, frame, plan)
    cdef bint is_sequence = kind is tuple or kind is list, converts = role == ARRAY or role == OPERAND
    if value is None or value is True or value is False or value is ... or value is no_value:
        put(key, value is True)
    elif role == OPAQUE and not isinstance(value, Symbol):
        frame.append(value)
        return None if plan is None else new_value(plan)
    elif converts and (
        is_plain_list(value, 0) if is_sequence
        else is_numpy_number(value) or (role == ARRAY and is_python_number(value))
    ):
        try:
            return take_array(key, converted(value), kind, frame, plan)
        except ValueError:  # a ragged list, for the op or its fallback to refuse
            key.finds |= HAS_OTHERS
    elif is_sequence and role == OPERANDS and len(value) > MAX_LISTED and is_small_array(value[0]):
        key.finds |= HAS_LONG_LIST
    elif is_sequence and not converts and depth < 2:
        items = tuple(value)
        put(key, len(items))
        if plan is not None:
            return kind([take(key, item, item_role, frame, plan, depth + 1) for item in items])
        for item in items:
            take(key, item, item_role, frame, None, depth + 1)
    elif kind is slice and depth < 2:
        for part in (value.start, value.stop, value.step):
            take(key, part, SETTING, frame, None, 2)
    elif kind is int:
        put(key, PyLong_AsLongLongAndOverflow(value, &overflow))
        key.finds |= HAS_OTHERS * (overflow != 0)
    elif kind is float or kind is complex:
        parts[0], parts[1] = (<double>value, 0.) if kind is float else (value.real, value.imag)
        put_bytes(key, parts, 8 if kind is float else 16)
    elif kind is str and (<str>value).isascii():
        text = PyUnicode_AsUTF8AndSize(value, &size)
        put_bytes(key, text, size)
    elif role == SETTING and is_numpy_number(value) and value.itemsize <= 8:
        cnp.PyArray_ScalarAsCtype(value, parts)
        put_bytes(key, parts, value.itemsize)
    elif role == SETTING and (isinstance(value, type) or isinstance(value, cnp.dtype)):
        put(key, <size_t><void*>value)
    else:
        find_symbols(key, value, 0)
    return value


cdef int take_addresses(Key* key, list frame, Py_ssize_t start, Py_ssize_t stop, Plan plan) except -1:
    """Add to the key which of the written arrays `frame[start:stop]` overlap another argument."""
    cdef Py_ssize_t slot, other
    for slot in range(start, stop):
        for other in range(len(frame) if cnp.PyArray_CheckExact(frame[slot]) else 0):
            if other != slot and cnp.PyArray_CheckExact(frame[other]):
                if bounds_overlap(<cnp.ndarray>frame[slot], <cnp.ndarray>frame[other]):
                    put(key, ~slot)
                    if plan is not None:
                        plan.overlapping.add(slot)
                    break
    return 0


cdef list make_key(Key* key, object op, Parser parser, PyObject** values, list frame, Plan plan):
    """Fill `key`, which the caller frees, and `frame`. With a plan, return what stands for each given argument."""
    cdef Py_ssize_t written[2 * <int>MAX_PARAMETERS]
    cdef Py_ssize_t index, start, count = 0
    cdef bint follows
    cdef list symbols = None if plan is None else []
    key.words, key.size, key.capacity, key.hash, key.finds = key.inline_words, 0, INLINE_WORDS, 0, 0
    put(key, <size_t><void*>op)
    for index in range(parser.count):
        if values[index]:
            start = len(frame)
            put(key, index)
            symbol = take(key, <object>values[index], (<const char*>parser.roles)[index], frame, plan, 0)
            if plan is not None:
                symbols.append(symbol)
            if (<const char*>parser.written)[index]:
                written[count], written[count + 1], count = start, len(frame), count + 2
    for index in range(0, count, 2):
        take_addresses(key, frame, written[index], written[index + 1], plan)
    for index in range(len(frame)):
        follows = index > 0 and cnp.PyArray_CheckExact(frame[index]) and cnp.PyArray_CheckExact(frame[index - 1]) and (
            (<cnp.ndarray>frame[index]).data == (<cnp.ndarray>frame[index - 1]).data
        )
        if follows:
            put(key, 1ULL << 62 | index)
        if plan is not None:
            plan.starts.append(plan.starts[index - 1] if follows else index)
    return symbols
