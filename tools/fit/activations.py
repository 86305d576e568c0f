"""The constants of the activations."""

from __future__ import annotations

from typing import Any

import mpmath as mp

from tools.fit.items import Item, constant, polynomial

_SHIFT, _REACH = 4, 17  # beyond the reach, the normal density is 0 in float32


def _scaled_tail(u: Any) -> Any:
    x = _SHIFT * (0.5 + u) / (0.5 - u)
    return mp.ncdf(-x) * mp.exp(x * x / 2) * (x + _SHIFT)


def items() -> list[Item]:
    return [
        constant("TAIL_SHIFT", "The c of NORMAL_TAIL", _SHIFT),
        polynomial(
            "NORMAL_TAIL", "ndtr(-x) = exp(-x^2 / 2) P(x / (x + c) - 1/2) / (x + c)", _scaled_tail,
            lambda u: 1 / _scaled_tail(u), (-0.5, _REACH / (_REACH + _SHIFT) - 0.5), (10, 0),
        ),
    ]  # fmt: skip
