"""Calls that are mostly valid, to mutate: the samples of the records."""

import collections
import functools
import inspect

import numpy as np

import engine
from engine._core import registry
from tests.fuse.programs import limits
from tests.nn.case import pick
from tests.records import RECORDS
from tests.samples import ALL, WIDE_FLOATS, random_values

METHODS = ("reduce", "accumulate", "reduceat", "outer", "at")
FUSED = [f"fuse:{number}" for number in range(40)]
SHAPES = [(7,), (33,), (5, 5), (4, 9), (3, 2, 17), (2, 3, 4, 5)]

_RECORDS = collections.defaultdict(list)
for _record in RECORDS:
    _RECORDS[_record.op._spec.name].append(_record)


def _spec(name):
    return registry.lookup(name)._spec


def targets():
    """Return the names of ops, methods as "add:reduce", and random fused functions."""
    ufuncs = [name for name in engine.ops() if _spec(name).name == name and _spec(name).kind == "elementwise"]
    methods = [f"{name}:{method}" for name in ufuncs for method in METHODS if _has(_spec(name), method)]
    return [*engine.ops(), *methods, *FUSED]


def _has(spec, method):
    return spec.nout == 1 and (spec.nin == 2 or (spec.nin == 1 and method == "at"))


def _of_op(rng, name):
    """Return a sample that the overload takes. That of an elementwise op gets one of SHAPES."""
    op = registry.lookup(name)
    for _ in range(1000):
        record, shape = pick(rng, *_RECORDS[op._spec.name]), pick(rng, *SHAPES)
        call = pick(rng, *record.calls([pick(rng, *record.dtypes)], extras=True))
        call = call.copy() if record.sample else call.map(lambda x, shape=shape: rng.choice(x, shape))
        for other in call.in_place(call()) if op._overload.inplace else [call, *call.overloads()]:
            if other.op is op:
                return list(other.args), other.kwargs
    raise LookupError(f"no record has a sample for {name}")


def _of_method(rng, name, method):
    given, shape = _of_op(rng, name)[0], pick(rng, *SHAPES)
    x, *others = [np.resize(each, shape) for each in given * 2 if each is not None][: _spec(name).nin]
    places, axis = rng.integers(0, min(x.shape), 5), {"axis": int(rng.integers(x.ndim))}
    if method == "at":
        return [x, pick(rng, places, (places,) * x.ndim), *(each.flat[0] for each in others)], {}
    if method == "outer":
        return [x, others[0].ravel()[:3]], {}
    return [x, places] if method == "reduceat" else [x], axis


_STEPS = [
    lambda a, b: a + b, lambda a, b: a * b - 1, lambda a, b: a / b, lambda a, b: a // b, lambda a, b: a**2,
    lambda a, b: np.exp(a), lambda a, b: np.where(a < b, a, 2), lambda a, b: np.maximum(a, b), lambda a, b: a != b,
    lambda a, b: np.sum(a, -1, keepdims=True), lambda a, b: a.max(0), lambda a, b: a - a.mean(), lambda a, b: a.T,
    lambda a, b: np.var(a, -1, keepdims=True), lambda a, b: a[..., ::-1], lambda a, b: a.astype("f4"),
    lambda a, b: np.cumsum(a, 0), lambda a, b: np.argmax(a, -1, keepdims=True), lambda a, b: np.clip(a, 0, b),
]  # fmt: skip


@functools.cache
def _fused(number):
    rng = np.random.default_rng(number)
    steps = [(pick(rng, *_STEPS), *rng.integers(0, 3 + count, 2)) for count in range(1 + number % 8)]

    def formula(x, y, z):
        values = [x, y, z]
        for step, first, second in steps:
            values.append(step(values[-1 if first % 2 else first], values[second]))
        return values[-1] if number % 3 else tuple(values[-2:])

    fused = engine.fuse(formula)

    def call(*args, **kwargs):
        with limits(min_size=2, strip_bytes=256):
            return fused(*args, **kwargs)

    return call


def function_of(target):
    name, _, part = target.partition(":")
    if name == "fuse":
        return _fused(int(part))
    return getattr(registry.lookup(name), part) if part else registry.lookup(name)


def seed(rng, target):
    """Return the arguments and the keywords of a call."""
    name, _, method = target.partition(":")
    if name == "fuse":
        shape = pick(rng, *SHAPES)
        return [random_values(rng, pick(rng, *ALL, *WIDE_FLOATS * 6), shape) for _ in range(3)], {}
    return _of_method(rng, name, method) if method else _of_op(rng, name)


@functools.cache
def keywords_of(target):
    """Return the optional parameters of a target, with their defaults."""
    name, _, method = target.partition(":")
    if name == "fuse" or method == "at":
        return {}
    if method:
        reducing = {"keepdims": False, "initial": None, "where": True} if method == "reduce" else {}
        return {"axis": 0, "dtype": None, "out": None, **reducing}
    parameters = inspect.signature(registry.lookup(name)).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}
