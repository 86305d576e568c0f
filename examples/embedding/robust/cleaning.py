"""A structured op that writes into its argument."""

from __future__ import annotations

from typing import Any

import numpy as np

import engine


def _meta(y: Any, predicted: Any, limit: float) -> Any:
    """Replace each y that is further than `limit` from its prediction by that, and return where it was."""
    if y.shape != predicted.shape:
        raise ValueError(f"replace_outliers: y has shape {y.shape}, but predicted has {predicted.shape}")
    return engine.meta.empty(y.shape, bool)


def _impl(replaced: np.ndarray, y: np.ndarray, predicted: np.ndarray, limit: float) -> None:
    engine.greater(abs(y - predicted), limit, out=replaced)
    engine.copyto(y, predicted, where=replaced)


replace_outliers = engine.register_structured_op("robust.cleaning.replace_outliers", _meta, _impl, writes=["y"])
