"""Errors in units in the last place (ULP) of the exact result."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np

from engine._core import registry
from tools.accuracy.points import Sampler

DTYPES = ("float32", "float64")
_PRECISION = 256
_NEIGHBOURS = 4  # floats on either side of a point


class Case(NamedTuple):
    name: str  # the op, as engine.ops() lists it
    exact: Callable[..., Any]  # on mpmath numbers
    samplers: Sequence[Sampler]
    bounds: tuple[float, float]  # in ULP, for float32 and float64
    peer: Callable[..., Any]  # NumPy's or SciPy's function
    or_peer: bool = False  # an error beyond the bound is allowed where the peer's is larger


class Effort(NamedTuple):
    """Per sampler, `screened` points are compared with the peer in a wider dtype. mpmath then judges the `judged`
    that look worst, and as many taken blindly."""

    screened: int
    judged: int


QUICK, FULL = Effort(20_000, 20), Effort(2_000_000, 400)


class Worst(NamedTuple):
    ulp: float
    arguments: tuple[float, ...]
    peer_ulp: float  # the peer's own worst, on the same points
    excused: int  # points left out of `ulp`: beyond the bound, but no worse than the peer


def ulp_error(got: float, exact: Any, dtype: np.dtype[Any]) -> float:
    info = np.finfo(dtype)
    if isinstance(exact, mp.mpc) or mp.isnan(exact):
        return 0.0 if math.isnan(got) else math.inf
    if math.isnan(got):
        return math.inf
    beyond = mp.ldexp(1, int(info.maxexp))  # infinity stands for the number after the largest
    value, exact = (max(-beyond, min(beyond, mp.mpf(x))) for x in (got, exact))
    exponent = max(int(mp.frexp(exact)[1]) - 1, int(info.minexp)) if exact else int(info.minexp)
    return float(mp.ldexp(abs(value - exact), int(info.nmant) - min(exponent, int(info.maxexp) - 1)))


def _suspects(case: Case, arguments: list[np.ndarray], got: np.ndarray, count: int) -> np.ndarray:
    wider = np.float64 if got.dtype == np.float32 else np.longdouble
    try:
        estimate = case.peer(*(x.astype(wider) for x in arguments))
    except TypeError:  # the peer has no wider loop, so its plain results point to the suspects
        estimate = case.peer(*arguments)
    rounded = estimate.astype(got.dtype)
    errors = np.nan_to_num(np.abs(got - estimate) / np.spacing(np.abs(rounded)), nan=np.inf)
    errors[(got == rounded) | (np.isnan(got) & np.isnan(rounded))] = 0
    return np.argpartition(errors, -count)[-count:]


def _peer_is_worse(case: Case, point: tuple[float, ...], error: Any, dtype: np.dtype[Any]) -> bool:
    """Whether the peer's absolute error reaches `error` at the point or at the floats next to its last argument.

    At the point alone, the peer's rounding errors may happen to cancel.
    """
    *fixed, last = (dtype.type(x) for x in point)
    for steps in sorted(range(-_NEIGHBOURS, _NEIGHBOURS + 1), key=abs):
        beside = (*fixed, last + dtype.type(steps) * np.spacing(last))
        theirs, exact = float(case.peer(*beside)), case.exact(*(mp.mpf(float(x)) for x in beside))
        if math.isfinite(theirs) and mp.isfinite(exact) and abs(theirs - exact) >= error:
            return True
    return False


def worst_error(case: Case, dtype_name: str, effort: Effort) -> Worst:
    dtype, op = np.dtype(dtype_name), registry.lookup(case.name)
    rng = np.random.default_rng(zlib.crc32(case.name.encode()))
    worst, at, peer_worst, excused = -1.0, (0.0,), 0.0, 0
    bound = case.bounds[DTYPES.index(dtype_name)]
    with np.errstate(all="ignore"), mp.workprec(_PRECISION):
        for sampler in case.samplers:
            arguments = list(sampler(rng, effort.screened, dtype))
            finite = np.all([np.isfinite(x) for x in arguments], axis=0)
            arguments = [x[finite] for x in arguments]
            got = op(*arguments)
            chosen = np.union1d(_suspects(case, arguments, got, effort.judged), np.arange(effort.judged))
            for index, theirs in zip(chosen, case.peer(*(x[chosen] for x in arguments)), strict=True):
                point: Any = tuple(float(x[index]) for x in arguments)
                exact = case.exact(*map(mp.mpf, point))
                ours = float(got[index])
                error = ulp_error(ours, exact, dtype)
                if case.or_peer and bound <= error < math.inf and _peer_is_worse(case, point, abs(ours - exact), dtype):
                    excused += 1
                else:
                    worst, at = max((worst, at), (error, point))
                peer_worst = max(peer_worst, ulp_error(float(theirs), exact, dtype))
    return Worst(worst, at, peer_worst, excused)
