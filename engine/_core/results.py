"""Define the named tuples that ops return. They are public, so that the path in their pickles never changes."""

from typing import Any, NamedTuple


class ValuesAndIndices(NamedTuple):
    """Hold selected values and their positions along an axis, as `topk` and `cummax` return them."""

    values: Any
    indices: Any


class Bounds(NamedTuple):
    """Hold the two results of `aminmax`."""

    min: Any
    max: Any


ValuesAndIndices.__module__ = Bounds.__module__ = "engine"
