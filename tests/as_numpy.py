"""Compare all that a program can see of a call in NumPy with the same through `accelerate`, `Tensor` or `fuse`."""

import warnings
from typing import NamedTuple

import numpy as np

import engine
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


def on_tensors(function, args, kwargs=None):
    """Watch a call that gets Tensors for the plain arrays among its arguments. Its results are seen as plain ones."""
    tensors = {id(array): engine.Tensor(array) for array in arrays_in((args, kwargs or {}))}
    originals = {id(tensors[id(array)]): array for array in arrays_in((args, kwargs or {}))}

    def call(*args, **kwargs):
        args, kwargs = _swapped((args, kwargs), np.ndarray, tensors)
        return _swapped(function(*args, **kwargs), engine.Tensor, originals)

    seen = watch(call, args, kwargs)
    return seen._replace(error=seen.error and (seen.error[0], seen.error[1].replace("'Tensor'", "'numpy.ndarray'")))


def _swapped(value, kind, by_id):
    if isinstance(value, dict):
        return {key: _swapped(item, kind, by_id) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return getattr(type(value), "_make", type(value))([_swapped(item, kind, by_id) for item in value])
    return by_id.setdefault(id(value), np.asarray(value)) if type(value) is kind else value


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


def runners(function, *args):
    """Return, for each op in the profile of a call, which libraries ran it."""
    with engine.profile() as report:
        function(*args)
    rows = report.rows
    return {row.op: {other.ran_on for other in rows if other.op == row.op} for row in rows}
