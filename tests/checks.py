"""Assertions that the tests share."""

import gc
import sys
import tracemalloc
import warnings

import ml_dtypes
import numpy as np

import engine
from tests.samples import COMPLEX, FLOATS


def as_tuple(result):
    return result if isinstance(result, tuple) else (result,)


def _native(array):
    array = np.asarray(array)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _report(wrong, got, want, inputs):
    if wrong.any():
        at = np.flatnonzero(wrong)[:5]
        shown = [np.broadcast_to(x, wrong.shape).flat[at] for x in inputs if isinstance(x, np.ndarray)]
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} differ: {got.flat[at]!r}, not {want.flat[at]!r}, for {shown}"
        )


def _differs(got, want, zero_signs):
    if got.dtype in COMPLEX:
        return _differs(got.real, want.real, zero_signs) | _differs(got.imag, want.imag, zero_signs)
    if got.dtype not in FLOATS:
        return got.view(np.uint8) != (want != 0) if got.dtype == bool else got != want
    got, want = got.astype(float), want.astype(float)
    same = (got == want) & ((np.signbit(got) == np.signbit(want)) | (not zero_signs))
    return ~(same | (np.isnan(got) & np.isnan(want)))


def assert_same(got, want, inputs=(), zero_signs=True):
    """The same dtype, shape and values. All NaNs count as one, and a bool must be the byte 0 or 1."""
    for ours, theirs in zip(map(_native, as_tuple(got)), map(_native, as_tuple(want)), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype != bool and not ours.dtype.hasobject and ours.tobytes() == theirs.tobytes():
            continue
        with np.errstate(all="ignore"):
            _report(np.asarray(_differs(ours, theirs, zero_signs)), ours, theirs, inputs)


def assert_close(got, exact, ulps, inputs=(), zero_signs=True):
    """Within `ulps` of a result in a wider dtype, and the same where that is not finite or is zero.

    A complex error is measured against the larger part.
    """
    got = np.asarray(got)
    assert got.shape == exact.shape
    info = ml_dtypes.finfo(got.dtype)
    with np.errstate(all="ignore"):
        rounded = exact.astype(complex if got.dtype in COMPLEX else float).astype(got.dtype)
        size = np.maximum(*(np.where(np.isfinite(part), abs(part), 0) for part in (exact.real, exact.imag)))
        unit = np.ldexp(np.longdouble(info.eps), np.frexp(np.maximum(size, float(info.smallest_normal)))[1] - 1)
        wrong = np.zeros(got.shape, bool)
        for part in (np.real, np.imag)[: 1 + (got.dtype in COMPLEX)]:
            near = (abs(part(got).astype(float) - part(exact)) <= ulps * unit) & (part(exact) != 0)
            wrong |= ~near & _differs(part(got), part(rounded), zero_signs)
        _report(wrong, got, rounded, inputs)


def flags_of(function, *args, **kwargs):
    """The floating-point errors, underflow aside, that a call reports."""
    seen = set()
    with np.errstate(all="call", under="ignore", call=lambda kind, _: seen.add(kind)):
        function(*args, **kwargs)
    return seen


def outcome(function, *args, **kwargs):
    """The result dtypes of a call, or the type of its exception."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return [np.asarray(result).dtype for result in as_tuple(function(*args, **kwargs))]
    except (TypeError, ValueError, OverflowError) as error:
        return type(error)


def python_frames(function, *args, **kwargs):
    """The names of the Python functions that a call enters."""
    entered, previous = [], sys.getprofile()
    collects = gc.isenabled()
    gc.disable()  # a collection could run a finaliser
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code.co_qualname))
    try:
        function(*args, **kwargs)
    finally:
        sys.setprofile(previous)
        if collects:
            gc.enable()
    return entered


def peak_of(call):
    """Return the most bytes of arrays that a repeated call holds."""
    call()
    engine.empty_cache()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
