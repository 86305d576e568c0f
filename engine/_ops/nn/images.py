"""Check and view batches of images: (N, C, *sizes), or (C, *sizes) for a single one, with `rank` sizes.

The axes always stand in that order. "Channels last" is a layout in memory, which a result inherits.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._dispatch.structured import Output
from engine._ops.nn import checks
from engine._ops.nn.checks import DType, Sizes


def rank_of(op: str) -> int:
    """Return the rank in a name such as "max_pool2d_with_indices"."""
    return int(next(filter(str.isdigit, op)))


def check(op: str, x: Any, rank: int) -> Any:
    if x.ndim not in (rank + 1, rank + 2):
        raise ValueError(f"{op}: input must have {rank + 1} or {rank + 2} dimensions, but has shape {x.shape}")
    if 0 in x.shape[-rank:]:
        raise ValueError(f"{op}: the last {rank} dimensions of input must not be empty, but it has shape {x.shape}")
    return x


def real(op: str, input: Any) -> Any:
    return check(op, checks.real_array(op, "input", input), rank_of(op))


def is_channels_last(array: Any, rank: int) -> bool:
    channel = array.ndim - rank - 1
    return rank > 0 and channel >= 0 and array.shape[channel] > 1 and array.strides[channel] == array.itemsize


def channels_last_order(ndim: int, rank: int) -> Sizes:
    channel = ndim - rank - 1
    return (*range(channel), *range(channel + 1, ndim), channel)


def resized(array: Any, sizes: Sizes) -> Sizes:
    return (*array.shape[: array.ndim - len(sizes)], *sizes)


def output(like: Any, rank: int, shape: Sizes, dtype: DType, contiguous: bool = True) -> Output:
    """Declare a result in the layout of `like`. An image of one pixel is in both layouts, and gives C order."""
    last = is_channels_last(like, rank) and like.shape[-rank:] != (1,) * rank
    return Output(shape, dtype, contiguous, channels_last_order(len(shape), rank) if last else None)


def in_five_dimensions(array: np.ndarray, rank: int) -> np.ndarray:
    """Return a view as (N, C, D, H, W)."""
    batch = array if array.ndim == rank + 2 else array[None]
    return batch[(slice(None), slice(None), *[None] * (3 - rank))]


def flattened(array: np.ndarray, rank: int) -> np.ndarray:
    """Reshape to (N, C, pixels). That is a view of a contiguous array in either layout, and may copy another."""
    batch = array if array.ndim == rank + 2 else array[None]
    return batch.reshape(*batch.shape[:2], math.prod(batch.shape[2:]))
