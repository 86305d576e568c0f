"""Dtypes, values and layouts to test with."""

import itertools

import ml_dtypes
import numpy as np


def _dtypes(*names):
    return tuple(map(np.dtype, names))


BOOL = _dtypes(bool)
INTEGERS = _dtypes("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
REDUCED = (BFLOAT16, np.dtype("f2"))
WIDE_FLOATS = _dtypes("f4", "f8")
FLOATS = REDUCED + WIDE_FLOATS
COMPLEX = _dtypes("c8", "c16")
NUMBERS = INTEGERS + FLOATS
INEXACT = FLOATS + COMPLEX
ALL = BOOL + NUMBERS + COMPLEX


def edge_values(dtype):
    if dtype in BOOL:
        return np.array([0, 1, 2, 255], np.uint8).view(bool)
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        values = [0, 1, -1, 2, -2, 3, 7, -7, info.bits - 1, info.bits, info.min, info.min + 1, info.max, info.max - 1]
        return np.array([value for value in values if info.min <= value <= info.max], dtype)
    if dtype in COMPLEX:
        parts = [0.0, -0.0, 1, -1, 0.5, -2.5, np.inf, -np.inf, np.nan]
        return np.array([complex(x, y) for x in parts for y in parts], dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, 0.5, 1, 1.5, 2, 2.5, 3, 100, info.smallest_subnormal, info.smallest_normal, info.max, np.inf]
    return np.array([*(sign * float(size) for size in sizes for sign in (1, -1)), np.nan], dtype)


def random_values(rng, dtype, shape):
    """Integers of every length, and floats of moderate size."""
    if dtype in BOOL:
        return rng.integers(0, 2, shape).astype(bool)
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        whole = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        return np.asarray(whole >> rng.integers(0, info.bits, shape, dtype))
    parts = rng.normal(size=(2, *np.atleast_1d(shape).astype(int))) * 2.0 ** rng.integers(-3, 4, shape)
    return np.asarray(parts[0] + 1j * parts[1] if dtype in COMPLEX else parts[0]).astype(dtype)


def operands(rng, dtypes, edges=True):
    """An array per dtype: combinations of edge values, and then random values."""
    pools = [edge_values(dtype) for dtype in dtypes]
    picks = np.array(list(itertools.product(*(range(len(pool)) for pool in pools[:2])))).T
    picks = [*picks, *(rng.integers(0, len(pool), picks.shape[1]) for pool in pools[2:])]
    return [
        np.concatenate([pool[pick][: None if edges else 0], random_values(rng, pool.dtype, 333)])
        for pool, pick in zip(pools, picks, strict=True)
    ]


def _in_records(array):
    records = np.zeros(array.shape, [("before", "u1"), ("field", array.dtype), ("after", "u2")])
    records["field"] = array
    return records["field"]


def _unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def _strided(array, step):
    return np.repeat(array, step, axis=-1)[..., ::step]


# Each gives a new array with the same values.
LAYOUTS = {
    "dense": np.array,
    "fortran": lambda a: np.array(a, order="F"),
    "every second": lambda a: _strided(a, 2),
    "every third": lambda a: _strided(a, 3),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "padded rows": lambda a: np.concatenate([a, a], axis=-1)[..., : a.shape[-1]],
    "record field": _in_records,
    "unaligned": _unaligned,
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder() if a.dtype != BFLOAT16 else a.dtype),
}
