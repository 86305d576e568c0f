"""Zero elements at random, and scale the others so that the expected values stay."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.registry import ops
from engine._dispatch.overrides import as_any_array
from engine._dispatch.structured import Declaration, Output
from engine._ops.nn import checks


def rate_and_boost(op: str, name: str, value: Any) -> tuple[float, float]:
    """Return the probability of dropping an element, and the factor of those that are kept."""
    rate = arguments.real(op, name, value)
    if not 0 <= rate <= 1:
        raise ValueError(f"{op}: {name} must lie between 0 and 1, but is {value}")
    return rate, 1 / (1 - rate) if rate < 1 else 0.0


def dropout(op: str, input: Any, p: Any, training: bool, inplace: bool, rng: Any) -> Any:
    rate, boost = rate_and_boost(op, "p", p)
    if not (training and rate):
        return as_any_array(input)
    if inplace:
        checks.updated_array(op, "input", input)
    return ops._dropout(input, rate, boost, rng, out=input if inplace else None)


def meta(input: Any, rate: float, boost: float, rng: Any) -> Declaration:
    x = checks.real_array("dropout", "input", input)
    return Declaration([Output(x.shape, checks.float_dtype(x))], (x, rate, boost, rng))


@checks.quietly
def impl(out: np.ndarray, x: np.ndarray, rate: float, boost: float, rng: Any) -> None:
    dtype = checks.compute_dtype(out.dtype)
    numbers = checks.generator_samples(x.shape, dtype, rng)
    is_kept = ops.greater_equal(numbers, rate)
    ops.where(is_kept, ops.multiply(x, boost, out=numbers, dtype=dtype), 0, out=out)
