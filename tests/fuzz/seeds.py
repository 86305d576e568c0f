"""Calls that are mostly valid, to mutate: those of the records, or else ones made from the signature."""

import collections
import functools
import inspect

import numpy as np

import engine
from engine._core import registry
from tests.nn import layers, spatial
from tests.nn.case import pick
from tests.records import RECORDS, linalg
from tests.samples import ALL, COMPLEX, WIDE_FLOATS, random_values

METHODS = ("reduce", "accumulate", "reduceat", "outer", "at")
FUSED = [f"fuse:{number}" for number in range(40)]
SHAPES = [(7,), (33,), (5, 5), (4, 9), (3, 2, 17), (2, 3, 4, 5)]

_RECORDS = {record.name: record for record in RECORDS}


def _spec(name):
    return registry.lookup(name)._spec


def targets():
    """Ops, methods as "add:reduce", and random fused functions."""
    ufuncs = [name for name in engine.ops() if _spec(name).name == name and _spec(name).kind == "elementwise"]
    methods = [f"{name}:{method}" for name in ufuncs for method in METHODS if _has(_spec(name), method)]
    return [*engine.ops(), *methods, *FUSED]


def _has(spec, method):
    return spec.nout == 1 and (spec.nin == 2 or (spec.nin == 1 and method == "at"))


@functools.cache
def _nn_makers():
    makers = collections.defaultdict(dict)
    for make in spatial.MAKERS + layers.MAKERS:
        for turn in (1, 2, 3):
            rng = np.random.default_rng(turn)
            for call in make(rng, turn).calls(rng):
                makers[call.op._spec.name].setdefault(call.name, []).append(call)
    return makers


def _from_signature(rng, op):
    shape, dtype = pick(rng, *SHAPES), pick(rng, *ALL)
    x = random_values(rng, dtype, shape)
    places = rng.integers(0, min(shape), pick(rng, shape, 6))
    made = {
        **dict.fromkeys(["tensors", "arrays", "tup"], [x, x.copy(), x.T.copy().T][: rng.integers(1, 4)]),
        **dict.fromkeys(["index", "indices"], places),
        **dict.fromkeys(["boundaries", "bins", "sorted_sequence"], np.sort(x, None)),
        **dict.fromkeys(["k", "kth", "start", "length"], 1),
        **dict.fromkeys(["dim", "axis"], int(rng.integers(x.ndim))),
        "mask": rng.random(shape) < 0.5,
        "q": pick(rng, 0.3, rng.random(3)),
    }
    name = op._spec.short_name
    if name in ("searchsorted", "bincount"):
        made |= {"a": made["bins"], "x": places.ravel()}
    if name == "histc":
        made["bins"] = 5
    parameters = inspect.signature(op).parameters.values()
    needed = [each.name for each in parameters if each.default is each.empty]
    optional = [each.name for each in parameters if each.name in made and each.name not in needed]
    if "dim" in optional and "axis" in optional:
        optional.remove("axis")
    return [made.get(each, x) for each in needed], {each: made[each] for each in optional if rng.random() < 0.8}


@functools.cache
def _values(name, dtype):
    return _RECORDS[name].arguments(np.random.default_rng(0), dtype)


def _of_op(rng, name):
    op, spec = registry.lookup(name), _spec(name)
    if spec.name in linalg.CALLS:
        args, kwargs = linalg.sample(spec.name, rng, pick(rng, *WIDE_FLOATS, *COMPLEX))
        if name == f"{name.rstrip('_')}_":  # in place, the first argument has the result's shape
            args[0] = registry.lookup(spec.name)(*args, **kwargs)
        return args, kwargs
    if spec.name not in _RECORDS and spec.name in _nn_makers():
        overloads = _nn_makers()[spec.name]
        call = pick(rng, *overloads.get(name) or pick(rng, *overloads.values()))
        return list(call.args), dict(call.kwargs)
    if spec.name not in _RECORDS:
        return _from_signature(rng, op)
    record = _RECORDS[spec.name]
    dtype, shape = pick(rng, *record.dtypes), pick(rng, *SHAPES)
    if record.sample:
        args = record.arguments(rng, dtype)
    else:
        args = [each[rng.integers(0, len(each), shape)] for each in _values(spec.name, dtype)]
    return args, {key: value for key, value in pick(rng, *record.options).items() if key in keywords_of(name)}


def _of_method(rng, name, method):
    x, *others = _of_op(rng, name)[0][: _spec(name).nin]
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

    return engine.fuse(formula)


def function_of(target):
    name, _, part = target.partition(":")
    if name == "fuse":
        return _fused(int(part))
    return getattr(registry.lookup(name), part) if part else registry.lookup(name)


def seed(rng, target):
    """Arguments and keywords."""
    name, _, method = target.partition(":")
    if name == "fuse":
        shape = pick(rng, *SHAPES)
        return [random_values(rng, pick(rng, *ALL, *WIDE_FLOATS * 6), shape) for _ in range(3)], {}
    return _of_method(rng, name, method) if method else _of_op(rng, name)


@functools.cache
def keywords_of(target):
    """With their defaults."""
    name, _, method = target.partition(":")
    if name == "fuse" or method == "at":
        return {}
    if method:
        reducing = {"keepdims": False, "initial": None, "where": True} if method == "reduce" else {}
        return {"axis": 0, "dtype": None, "out": None, **reducing}
    parameters = inspect.signature(registry.lookup(name)).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}
