"""Parse einsum's arguments into arrays and a label for each of their axes.

A letter's label is its code, and the axes under an ellipsis count from -1 leftwards, so that they broadcast.
"""

from __future__ import annotations

import collections
import re
import string
from typing import Any, NamedTuple

from engine._core import arguments

Labels = tuple[int, ...]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # as a sublist numbers them
_TERM = re.compile(r"([A-Za-z ]*)(\.\.\.)?([A-Za-z ]*)")


class Subscripts(NamedTuple):
    inputs: list[Labels]
    output: Labels


def _spelled(sublist: Any) -> str:
    try:
        items = list(sublist)
    except TypeError:
        raise TypeError(f"einsum: the subscripts of an operand must be a list, not {type(sublist).__name__}") from None
    if any(isinstance(item, bool) for item in items):
        raise TypeError("einsum: each subscript must be an integer or an ellipsis, not a bool")
    numbers = [item if item is ... else arguments.integer("einsum", "each subscript", item) for item in items]
    if not all(number is ... or 0 <= number < len(_LETTERS) for number in numbers):
        raise ValueError(f"einsum: the subscripts {items} are not all within the valid range [0, {len(_LETTERS)})")
    return "".join(["..." if number is ... else _LETTERS[number] for number in numbers])


def split_arguments(given: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """Return the subscripts as a string, and the operands, from either form of a call."""
    if len(given) < 2:
        raise ValueError("einsum: it needs subscripts and at least one operand")
    if isinstance(given[0], str | bytes):
        return given[0].decode("latin-1") if isinstance(given[0], bytes) else given[0], given[1:]
    output = f"->{_spelled(given[-1])}" if len(given) % 2 else ""
    return ",".join(map(_spelled, given[1::2])) + output, given[:-1:2]


def _parts(term: str) -> tuple[Labels, bool, Labels]:
    """Return the letters before an ellipsis, whether there is one, and the letters after it."""
    if not (found := _TERM.fullmatch(term)):
        raise ValueError(f"einsum: the subscripts {term!r} must be letters, with at most one '...'")
    before, after = (tuple(map(ord, found[group].replace(" ", ""))) for group in (1, 3))
    return before, bool(found[2]), after


def _input_labels(term: str, shape: tuple[int, ...]) -> Labels:
    before, has_ellipsis, after = _parts(term)
    spare = len(shape) - len(before) - len(after)
    if spare < 0 or (spare and not has_ellipsis):
        raise ValueError(f"einsum: the subscripts {term!r} do not fit an operand of shape {shape}")
    return (*before, *range(-spare, 0), *after)


def parse(text: str, shapes: list[tuple[int, ...]]) -> Subscripts:
    left, arrow, right = text.partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise ValueError(f"einsum: {text!r} has subscripts for {len(terms)} operands, but {len(shapes)} are given")
    inputs = [_input_labels(term, shape) for term, shape in zip(terms, shapes, strict=True)]
    counts = collections.Counter([label for labels in inputs for label in labels])
    broadcast = sorted([label for label in counts if label < 0])
    if not arrow:
        return Subscripts(inputs, (*broadcast, *sorted([x for x, count in counts.items() if x > 0 and count == 1])))
    before, has_ellipsis, after = _parts(right)
    if broadcast and not has_ellipsis:
        raise ValueError(f"einsum: the output of {text!r} needs a '...' for the broadcast dimensions")
    output = (*before, *broadcast, *after)
    if len(set(output)) < len(output) or not counts.keys() >= set(output):
        raise ValueError(f"einsum: each output subscript of {text!r} must appear once there, and in some input")
    return Subscripts(inputs, output)
