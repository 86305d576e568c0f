"""in_float64(x, formula, *more) is out_of_line for a float64 formula: float32 vectors are widened around it."""
from engine._kernels.vec cimport Vec


cdef extern from "engine/_kernels/vec/wide.h" nogil:
    Vec[float] in_float64 "ENGINE_IN_FLOAT64"(Vec[float], ...)
    Vec[double] in_float64 "ENGINE_IN_FLOAT64"(Vec[double], ...)
