"""Argsort a long row of keys, starting with a stable radix pass. `_ops/sorting/sorting.py` drives these kernels.

A key's digit is its distance from the least key, without the last `shift` bits. Each part of the row counts its digits,
and then deals its keys into a bucket per digit, as the words of Note [Packed argsort]. A bucket is sorted and unpacked
while it is in the cache. The arrays are the positions, the keys, and a table with a row for each part and a column for
each digit.
"""
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine._kernels.sorting._ranks cimport bit_length, dropped_bits, packed, sort_keys, unpack
from engine._kernels.sorting.parameters cimport Options
from engine._kernels.task cimport Task
from engine._kernels.vec.compress cimport prefetch


cdef inline Py_ssize_t start_of_part(const Task* task, Py_ssize_t part) noexcept nogil:
    cdef Py_ssize_t n = task.arrays[1].shape[0], parts = task.arrays[2].shape[0]
    return n // parts * part + min(part, n % parts)


cdef inline int count_digits(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill the table with each part's number of each digit."""
    cdef const Options* options = <const Options*>task.parameters
    cdef const uint64_t* keys = <const uint64_t*>task.arrays[1].data
    cdef Py_ssize_t digits = task.arrays[2].shape[1], shift = options.shift, part, i
    cdef uint64_t low = options.span.low
    cdef int64_t* counts
    for part in range(begin, end):
        counts = <int64_t*>task.arrays[2].data + part * digits
        memset(counts, 0, 8 * digits)
        for i in range(start_of_part(task, part), start_of_part(task, part + 1)):
            counts[(keys[i] - low) >> shift] += 1
    return 0


cdef inline int deal_keys(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Deal words from the places in the table on, or plain positions if a digit is the whole key."""
    cdef const Options* options = <const Options*>task.parameters
    cdef int64_t* words = <int64_t*>task.arrays[0].data
    cdef const int64_t* keys = <const int64_t*>task.arrays[1].data
    cdef int64_t low = options.span.low, key, at
    cdef int bits = bit_length(task.arrays[1].shape[0] - 1), dropped = dropped_bits(low, options.span.high, bits)
    cdef Py_ssize_t shift = options.shift, part, digit, i
    cdef int64_t* places
    for part in range(begin, end):
        places = <int64_t*>task.arrays[2].data + part * task.arrays[2].shape[1]
        for i in range(start_of_part(task, part), start_of_part(task, part + 1)):
            key = keys[i]
            digit = <uint64_t>(key - low) >> shift
            at = places[digit]
            places[digit], words[at] = at + 1, packed(key, i, low, dropped, bits) if shift else i
            prefetch(words + at + 8)  # the hardware does not follow so many streams
    return 0


cdef inline int order_buckets(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Sort and unpack the buckets that start among these words. The last part's places now say where buckets end."""
    cdef const Options* options = <const Options*>task.parameters
    cdef Py_ssize_t digits = task.arrays[2].shape[1], start = 0, digit
    cdef const int64_t* stops = <const int64_t*>task.arrays[2].data + (task.arrays[2].shape[0] - 1) * digits
    cdef int bits = bit_length(task.arrays[1].shape[0] - 1)
    cdef int dropped = dropped_bits(options.span.low, options.span.high, bits)
    cdef int64_t* words
    for digit in range(digits):
        if begin <= start < end:
            words = <int64_t*>task.arrays[0].data + start
            sort_keys(task, words, stops[digit] - start)
            unpack(task, <const int64_t*>task.arrays[1].data, words, words, stops[digit] - start, dropped, bits)
        start = stops[digit]
    return 0
