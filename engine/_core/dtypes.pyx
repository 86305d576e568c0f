"""Map NumPy's dtypes to the kernels' DType codes."""

cimport numpy as cnp

cimport engine._kernels.abi as abi

import numpy as np

cnp.import_array()

cdef dict CODES = {
    "bool": abi.BOOL, "int8": abi.INT8, "uint8": abi.UINT8, "int16": abi.INT16, "uint16": abi.UINT16,
    "int32": abi.INT32, "uint32": abi.UINT32, "int64": abi.INT64, "uint64": abi.UINT64, "float16": abi.FLOAT16,
    "bfloat16": abi.BFLOAT16, "float32": abi.FLOAT32, "float64": abi.FLOAT64, "complex32": abi.COMPLEX32,
    "complex64": abi.COMPLEX64, "complex128": abi.COMPLEX128, "float8_e5m2": abi.FLOAT8_E5M2,
    "float8_e4m3fn": abi.FLOAT8_E4M3FN,
}
NAMES = {code: name for name, code in CODES.items()}

cdef enum:
    TYPE_NUMBERS = 512  # NumPy's own dtypes, and from 256 on those that libraries register
    UNSEEN = -2

cdef int codes_by_number[TYPE_NUMBERS]
for number in range(TYPE_NUMBERS):
    codes_by_number[number] = UNSEEN


cdef int dtype_code(cnp.dtype descr) except -2:
    """Return the DType of `descr`, whatever its byte order, or NO_KERNEL."""
    cdef int number = descr.type_num
    if not 0 <= number < TYPE_NUMBERS:
        return NO_KERNEL
    if codes_by_number[number] == UNSEEN:
        known = (<object>descr).type.__module__.partition(".")[0] in ("numpy", "ml_dtypes")
        codes_by_number[number] = CODES.get(np.dtype((<object>descr).type).name, NO_KERNEL) if known else NO_KERNEL
    return codes_by_number[number]


cdef int code_named(str name) except -1:
    return CODES[name]


def code(cnp.dtype descr not None):
    """Return the kernels' DType for a dtype, or -1 if they have none."""
    return dtype_code(descr)


def has_casts(dtype):
    """Return whether `dtype` is one of the fifteen that the engine casts between."""
    if not isinstance(dtype, cnp.dtype):
        return False
    return dtype_code(dtype) not in (NO_KERNEL, abi.COMPLEX32, abi.FLOAT8_E5M2, abi.FLOAT8_E4M3FN)
