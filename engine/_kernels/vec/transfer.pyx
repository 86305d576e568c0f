"""Publishes one target's casts and copies."""

from engine._kernels.abi cimport Transfer


cdef extern from "engine/_kernels/vec/convert.h" namespace "vec":
    void add_casts(Transfer&)

cdef extern from "engine/_kernels/vec/copy.h" namespace "vec":
    void add_copies(Transfer&)

cdef extern from "engine/_kernels/vec/selected.h" namespace "vec":
    void add_selections(Transfer&)

cdef Transfer table
add_casts(table)
add_copies(table)
add_selections(table)
addresses = {"transfer": <size_t>&table}
