"""Treat a Vec as a point: one complex number of each of `lane_count / 2` lines, with the real parts in one register."""
from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/points.h" namespace "vec" nogil:
    Vec[T] times_minus_i[T](Vec[T])
    Vec[T] conjugate[T](Vec[T])
    Vec[T] real_part[T](Vec[T])

    # These move a point from and to neighbouring complex numbers in memory.
    Vec[T] load_point[T](Vec[T], const char* source)
    void store_point[T](Vec[T], char* target)

    # These move `count` real numbers of each line, which follow each other from `offset` bytes into the line, to and
    # from `count / 2` points. Line i has lane i of each register.
    void gather_lines[T](Vec[T]* points, char** lines, Py_ssize_t offset, Py_ssize_t count)
    void scatter_lines[T](Vec[T]* points, char** lines, Py_ssize_t offset, Py_ssize_t count)
