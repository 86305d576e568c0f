"""Compare all that a program can see of a call in NumPy with the same through `accelerate`, `Tensor` or `fuse`."""

import warnings
from typing import NamedTuple

import numpy as np

from tests.calls import arrays_in


class Seen(NamedTuple):
    result: object
    arguments: list  # their arrays, after the call
    error: tuple | None
    warned: set


def watch(function, args, kwargs=None):
    result = error = None
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn", under="ignore"):
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs or {})
        except Exception as raised:
            error = type(raised), str(raised)
    return Seen(result, arrays_in((args, kwargs or {})), error, {(each.category, str(each.message)) for each in caught})


def _leaves(value):
    if isinstance(value, dict):
        value = [*value.values()]
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, tuple | list) else [value]


def _steps(array):
    return [stride for length, stride in zip(array.shape, array.strides, strict=True) if length > 1 and array.size]


def assert_alike(got, want, epsilons):
    """The same but for rounding, which a sum's cancellation makes relative to the largest value."""
    assert type(got) is type(want)
    if not isinstance(want, np.ndarray | np.generic | float | complex):
        assert got == want
        return
    got, want = np.asarray(got), np.asarray(want)
    assert (got.dtype, got.shape, _steps(got)) == (want.dtype, want.shape, _steps(want))
    assert got.flags.writeable == want.flags.writeable
    if want.dtype.kind not in "fc":
        assert np.array_equal(got.astype(float) if want.dtype.kind == "V" else got, want, want.dtype.kind == "V")
        return
    info = np.finfo(want.dtype)
    with np.errstate(all="ignore"):
        size = np.where(np.isfinite(want), np.maximum(abs(want.real), abs(want.imag)), 0).astype(float)
        typical = np.median(size) if size.size else 0
        limit = epsilons * float(info.eps) * np.maximum(size, typical) + float(info.tiny)
        for part in (np.real, np.imag):
            ours, theirs = part(got).astype(float), part(want).astype(float)
            wrong = ~((abs(ours - theirs) <= limit) | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs)))
            assert not wrong.any(), (np.flatnonzero(wrong)[:4], got[wrong][:4], want[wrong][:4])


def _sharing(arrays):
    return [[a is b, np.shares_memory(a, b)] for place, a in enumerate(arrays) for b in arrays[:place]]


def assert_same_behaviour(got, want, epsilons=256, warnings_too=True):
    assert got.error == want.error
    assert not warnings_too or got.warned == want.warned
    assert type(got.result) is type(want.result)
    ours, theirs = ([*_leaves(each.result), *each.arguments] for each in (got, want))
    for a, b in zip(ours, theirs, strict=True):
        assert_alike(a, b, epsilons)
    assert _sharing(arrays_in(ours)) == _sharing(arrays_in(theirs))
