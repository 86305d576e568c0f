"""Extract chosen values, the leaves, from nested tuples, lists, dicts and slices, and rebuild those with others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

_LEAF = ("leaf",)
_NUMBERS = (bool, int, float, complex)


def is_numbers(value: Any) -> bool:
    """Return whether `value` is a list of Python numbers, or of such lists, and so counts as one array."""
    return type(value) is list and bool(value) and all(type(x) in _NUMBERS or is_numbers(x) for x in value)


def flatten(tree: Any, is_leaf: Callable[[Any], bool], leaves: list[Any]) -> tuple[Any, ...]:
    """Append the tree's leaves to `leaves`, and return an outline of the rest, hashable if its values are."""
    if is_leaf(tree):
        leaves.append(tree)
        return _LEAF
    kind = type(tree)
    if kind is dict:
        return dict, tuple(tree), *[flatten(value, is_leaf, leaves) for value in tree.values()]
    if kind is slice:
        return slice, None, *[flatten(part, is_leaf, leaves) for part in (tree.start, tree.stop, tree.step)]
    if kind in (tuple, list) or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return kind, None, *[flatten(value, is_leaf, leaves) for value in tree]
    return None, kind, tree


def leaves(tree: Any, is_leaf: Callable[[Any], bool]) -> list[Any]:
    found: list[Any] = []
    flatten(tree, is_leaf, found)
    return found


def _build(outline: tuple[Any, ...], leaves: Iterator[Any]) -> Any:
    if len(outline) == len(_LEAF):
        return next(leaves)
    kind, keys, *parts = outline
    if kind is None:
        return parts[0]
    values = [_build(part, leaves) for part in parts]
    if kind is dict:
        return dict(zip(keys, values, strict=True))
    return kind(values) if kind in (tuple, list) else kind(*values)


def rebuild(outline: tuple[Any, ...], *leaves: Any) -> Any:
    return _build(outline, iter(leaves))


def call_with(function: Callable[..., Any], outline: tuple[Any, ...], *leaves: Any) -> Any:
    """Call `function` with the `(args, kwargs)` that `outline` and `leaves` make."""
    args, kwargs = rebuild(outline, *leaves)
    return function(*args, **kwargs)
