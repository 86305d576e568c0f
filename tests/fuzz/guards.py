"""Arrays that touch a page which nobody may read or write."""

import ctypes
import mmap

import numpy as np
from numpy.lib.array_utils import byte_bounds

_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_PAGE = mmap.PAGESIZE


def guarded(array, at_end):
    """A copy with the same strides and alignment, whose last or first byte lies next to a guard page."""
    low, high = byte_bounds(array) if array.size else (array.ctypes.data,) * 2
    askew = low % array.dtype.alignment
    room = -(-(high - low + 16) // _PAGE) * _PAGE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * _PAGE, mmap.MAP_PRIVATE), np.uint8)
    for offset in (0, _PAGE + room):
        if _protect(memory.ctypes.data + offset, _PAGE, 0):
            raise MemoryError("no guard page could be made")
    start = _PAGE + room - (high - low) if at_end else _PAGE
    start += -((start - askew) % array.dtype.alignment) if at_end else askew
    ctypes.memmove(memory.ctypes.data + start, low, high - low)
    copy = np.ndarray(array.shape, array.dtype, memory, start + array.ctypes.data - low, array.strides)
    copy.flags.writeable = array.flags.writeable
    return copy
