"""Find a word in a cache line, as hash tables do."""
from libc.stdint cimport int64_t


cdef extern from "engine/_kernels/vec/match.h" namespace "vec" nogil:
    unsigned matching_words(const int64_t* eight_words, int64_t word)  # bit i is set if word i is equal
