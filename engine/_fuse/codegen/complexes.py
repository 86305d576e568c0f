"""Write the cheap complex ops on pairs of vectors, with the bits and floating-point flags of their compiled loops."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from engine._fuse.codegen.vectors import BOOL, Builder, Pair, Type, Vector


def _by_parts(operator: str, to: Builder, kind: Type, a: Pair, b: Pair) -> Pair:
    return Pair(to.arithmetic(operator, kind.part, a.re, b.re), to.arithmetic(operator, kind.part, a.im, b.im))


def _conjugate(to: Builder, kind: Type, z: Pair) -> Pair:
    return Pair(z.re, to.flip_sign(kind.part, z.im))


def _negative(to: Builder, kind: Type, z: Pair) -> Pair:
    return Pair(to.flip_sign(kind.part, z.re), to.flip_sign(kind.part, z.im))


def _where(to: Builder, kind: Type, mask: Vector, yes: Pair, no: Pair) -> Pair:
    return Pair(to.select(kind.part, mask, yes.re, no.re), to.select(kind.part, mask, yes.im, no.im))


def _has_nan(to: Builder, part: Type, z: Pair) -> Vector:
    return to.compare("unordered", part, z.re, z.im)


def _is_not_finite(to: Builder, part: Type, z: Pair) -> Vector:
    return _has_nan(to, part, Pair(*[to.silent_arithmetic("-", part, x, x) for x in z]))


def _report_product(to: Builder, part: Type, a: Pair, b: Pair, product: Pair) -> None:
    """Raise the flags that `derive_flags` in vec/loop.h finds, by arithmetic whose results are dropped.

    A NaN from factors without one is invalid. A product of finite factors that is not finite has an infinite part, so
    it has overflowed.
    """
    highest_power = 2.0 ** (127 if part.size == 4 else 1023)
    for test, operator, culprit in ((_has_nan, "-", math.inf), (_is_not_finite, "+", highest_power)):
        inherited = test(to, part, a) if a == b else to.bitwise("or", BOOL, test(to, part, a), test(to, part, b))
        is_new = to.bitwise("andn", BOOL, inherited, test(to, part, product))
        x = to.select(part, is_new, to.constant(part, culprit), to.constant(part, 0))
        to.arithmetic(operator, part, x, x)


def _multiply(to: Builder, kind: Type, a: Pair, b: Pair) -> Pair:
    def apply(operator: str, x: Vector, y: Vector) -> Vector:
        return to.silent_arithmetic(operator, kind.part, x, y)

    re = apply("-", apply("*", a.re, b.re), apply("*", a.im, b.im))
    product = Pair(re, apply("+", apply("*", a.re, b.im), apply("*", b.re, a.im)))
    _report_product(to, kind.part, a, b, product)
    return product


def cast(convert: Callable[..., Vector] | None, target: Type, to: Builder, source: Type, x: Pair | Vector) -> Pair:
    """Make a complex number. `convert` is the cast of a part, or None if that keeps its type."""
    re, *im = [convert(to, source.part, each) if convert else each for each in (x if isinstance(x, Pair) else [x])]
    return Pair(re, im[0] if im else to.constant(target.part, 0))


FORMULAS: dict[str, Callable[..., Pair]] = {
    "add": functools.partial(_by_parts, "+"),
    "subtract": functools.partial(_by_parts, "-"),
    "negative": _negative,
    "conjugate": _conjugate,
    "where": _where,
    **dict.fromkeys(["positive", "_copyto", "_astype"], lambda to, kind, z: z),
}
# These need a target with silent arithmetic.
PRODUCTS: dict[str, Callable[..., Pair]] = {
    "__multiply": _multiply,
    "__square": lambda to, kind, z: _multiply(to, kind, z, z),
}
