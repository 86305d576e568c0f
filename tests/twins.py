"""Compare a call of an op with that of NumPy's function, in all that a program could notice."""

import functools
import warnings

import numpy as np

import engine
from engine._dispatch import fallback
from tests.calls import Call
from tests.checks import as_tuple
from tests.samples import LAYOUTS

DTYPES = tuple(map(np.dtype, ["f8", "f8", "f8", "f4", "f4", "f2", "c16", "c8", "i8", "i4", "u1", "i2", "u8", "?"]))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def whole(rng, shape, dtype):
    """Return small whole numbers, whose sums are exact in any order. Bytes are large enough to wrap."""
    dtype = np.dtype(dtype)
    values = rng.integers(0 if dtype.kind == "u" else -2, 3, shape) * (7 if dtype == "u1" else 1)
    values = values + 1j * rng.integers(-2, 3, shape) if dtype.kind == "c" else values
    return np.asarray(values > 0 if dtype.kind == "b" else values).astype(dtype)


def scrambled(rng, array):
    """Return an array of the same shape, with its axes in a random order in memory, and often in an odd layout."""
    if not array.ndim or rng.random() < 0.3:
        return array
    order = rng.permutation(array.ndim)
    moved = array.transpose(order).copy()
    if moved.size and rng.random() < 0.1:
        moved = np.broadcast_to(moved[:1], moved.shape)
    elif rng.random() < 0.4:
        moved = pick(rng, [*LAYOUTS.values()])(moved)
    return moved.transpose(np.argsort(order))


def _observed(function, call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = function(*call.args, **call.kwargs)
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
            return error, None
    return result, {(each.category, str(each.message).partition(" in ")[0]) for each in caught}


def _layout(array):
    steps = [step for length, step in zip(array.shape, array.strides, strict=True) if length > 1 and array.size]
    return array.shape, array.dtype, steps


def assert_as_numpy(name, *args, epsilons=0, **kwargs):
    """Assert that the op does what NumPy's function does, and return whether the engine computed a result itself."""
    call = ours = Call(name, *args, **kwargs)
    if type(kwargs.get("out")) is np.ndarray:
        ours = call.with_keywords(out=kwargs["out"].copy("K"))
        call = call.with_keywords(out=kwargs["out"].copy("K"))
    want, their_warnings = _observed(functools.reduce(getattr, name.split("."), np), call)
    before = fallback.counts()
    got, our_warnings = _observed(call.op, ours)
    is_native = fallback.counts() == before
    shown = f"{call} with strides {[x.strides for x in call.arrays]}"
    assert type(got) is type(want), f"{shown} gives {got!r}, not {want!r}"
    if isinstance(want, Exception):
        return False
    assert our_warnings == their_warnings, f"{shown} warns {our_warnings}, not {their_warnings}"
    for mine, theirs in zip(as_tuple(got), as_tuple(want), strict=True):
        assert (type(mine), _layout(mine)) == (type(theirs), _layout(theirs)), (
            f"{shown}: {_layout(mine)}, not {_layout(theirs)}"
        )
        assert mine.flags.writeable == theirs.flags.writeable, shown
        for given, twin in zip(ours.arrays, call.arrays, strict=True):
            assert (mine is given, np.shares_memory(mine, given)) == (theirs is twin, np.shares_memory(theirs, twin)), (
                shown
            )
        if mine.dtype.kind in "fc" and epsilons:
            limit = (
                epsilons * float(np.finfo(mine.dtype).eps) * float(np.abs(theirs[np.isfinite(theirs)]).max(initial=1))
            )
            np.testing.assert_allclose(mine, theirs, 0, limit, err_msg=shown)
        else:
            np.testing.assert_array_equal(mine, theirs, shown)
    if is_native and call.arrays:
        described = call.map(engine.meta.like).run()
        assert [*map(_layout, described)] == [*map(_layout, as_tuple(got))], f"the meta call of {shown}"
    return is_native
