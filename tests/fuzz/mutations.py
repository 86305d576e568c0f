"""Changes to a call. Those that treat all arguments alike tend to keep it valid, and so reach the kernels."""

import math

import numpy as np

from tests.calls import arrays_in, each_array
from tests.checks import as_tuple
from tests.nn.case import pick
from tests.samples import ALL, INEXACT, INTEGERS, LAYOUTS, edge_values

EXTREMES = [2**31 - 1, 2**31, 2**32 + 1, 2**40, 2**61, 2**62, 2**63 - 1, 2**63, 2**64 - 1, 10**30]
EXTENTS = [0, 1, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65, 129, 257, 1025, 4099, 70001]
MAX_ITEMS = 150_000
_ODD_DTYPES = [np.dtype(name) for name in ("g", "G", "O", "M8[s]", "m8[s]", "U2", "S0", "V3", "q", "Q", ">i4", ">f8")]
_REALS = [0.0, -0.0, 0.5, 1.0, -1.5, 5e-324, 1e-30, 1e10, 1e30, 1e308, -1e308, math.inf, -math.inf, math.nan]
_WORDS = [
    "none", "mean", "sum", "max", "left", "right", "wrap", "clip", "stable", "same", "valid", "nearest", "lower",
    "reflect", "circular", "replicate", "unsafe", "F", "U", "ortho", "fro", "nuc", "complete", "r", "raw", "hazen", "",
]  # fmt: skip


def _integer(rng, near=0):
    if rng.random() < 0.35:
        return pick(rng, 1, 1, -1) * pick(rng, *EXTREMES)
    return pick(rng, 0, 0, 1, -1, 2, -2, 3, near + 1, near - 1, 2 * near, 17, 64, 300)


def _resized(array, shape):
    return np.resize(array, shape) if math.prod(shape) <= MAX_ITEMS else array


def _with_edges(rng, array):
    if array.dtype not in ALL or not array.size:
        return array
    values, array = edge_values(array.dtype), array.copy()
    places = rng.integers(0, array.size, pick(rng, 1, 3, 3 * array.size))
    array.reshape(-1)[places] = values[rng.integers(0, len(values), pick(rng, 1, len(places)))]
    return array


def _laid_out(rng, array):
    if not array.ndim or not array.size:
        return array
    axis, choice = int(rng.integers(array.ndim)), rng.random()
    if choice < 0.15:
        return np.broadcast_to(array.take([0], axis), array.shape)
    if choice < 0.35:
        return np.moveaxis(np.moveaxis(array, axis, -1).copy(), -1, axis)
    return pick(rng, *LAYOUTS.values())(array)


def _reshaped(rng, array):
    shape, axis = list(array.shape), int(rng.integers(max(array.ndim, 1)))
    extent = pick(rng, *EXTENTS[:12])
    near = [max(0, each + pick(rng, -1, 1)) for each in shape[axis : axis + 1]]
    shape[axis : axis + 1] = pick(rng, [], [0], [extent], near, near, [extent, *shape[axis : axis + 1]])
    return _resized(array, pick(rng, *[shape] * 8, shape[::-1], [], [1] * (pick(rng, 33, 64) - len(shape)) + shape))


def _other_array(rng, array):
    choice = rng.integers(5)
    if choice == 0:
        return array.astype(pick(rng, *ALL, *ALL, *_ODD_DTYPES))
    if choice == 1 and rng.random() < 0.5 and array.size:
        return pick(rng, array.tolist(), array.ravel()[0])
    return (_laid_out, _reshaped, _with_edges, _reshaped)[choice - 1](rng, array)


def _anything(rng, arrays):
    like = pick(rng, *[each for each in arrays if each.size] or [np.ones(3)])
    indices = rng.integers(-2, 9, pick(rng, like.shape, like.shape[:1], like.shape[-1:]))
    integers = tuple(_integer(rng) for _ in range(rng.integers(4)))
    scalars = [None, True, False, _integer(rng), _integer(rng), pick(rng, *_REALS), 1j, pick(rng, *_WORDS)]
    return pick(rng, *scalars, integers, like, like.copy(), indices, indices > 2, pick(rng, *ALL), [])


def _other(rng, value, arrays):
    if rng.random() < 0.1:
        return _anything(rng, arrays)
    if isinstance(value, np.ndarray):
        return _other_array(rng, value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return _integer(rng, value)
    if isinstance(value, float | str):
        return pick(rng, *(_WORDS if isinstance(value, str) else _REALS))
    if isinstance(value, tuple | list) and value:
        place = int(rng.integers(len(value)))
        changed = _other(rng, value[place], arrays)
        one = [*value[:place], changed, *value[place + 1 :]]
        return type(value)(pick(rng, one, one, one, [changed] * len(value), value[1:], [*value, changed]))
    return _anything(rng, arrays)


def mutated(rng, args, kwargs, defaults):
    """One change to a call; `defaults` are those of its keywords."""
    arrays, choice = arrays_in((args, kwargs)) or [np.ones(3)], rng.random()
    if choice < 0.2:
        old = [pick(rng, 1, *pick(rng, *arrays).shape) for _ in range(2)]
        new = pick(rng, *[[pick(rng, *EXTENTS)]] * 5, [pick(rng, *EXTENTS), pick(rng, *EXTENTS)], [0, 2**40])
        changes = dict(zip(old, new, strict=False))
        return each_array((args, kwargs), lambda x: _resized(x, [changes.get(n, n) for n in x.shape]))
    if choice < 0.3:
        old, new = pick(rng, *arrays).dtype, pick(rng, *INEXACT, *INEXACT, *INTEGERS)
        return each_array((args, kwargs), lambda x: x.astype(new) if x.dtype == old else x)
    if choice < 0.42:
        return each_array((args, kwargs), lambda x: _laid_out(rng, x))
    args, kwargs = list(args), dict(kwargs)
    if choice < 0.6 and defaults:
        name = pick(rng, *defaults)
        return args, kwargs | {name: pick(rng, *ALL) if name == "dtype" else _other(rng, defaults[name], arrays)}
    holder, key = pick(rng, *((args, place) for place in range(len(args))), *((kwargs, name) for name in kwargs))
    holder[key] = _other(rng, holder[key], arrays)
    return args, kwargs


def outputs_like(rng, result, arrays):
    """For `out=`: fitting, nearly fitting, or an input."""

    def output(array):
        twins = [each for each in arrays if each.shape == array.shape]
        if twins and rng.random() < 0.3:
            return pick(rng, *twins)
        return pick(rng, _laid_out, _laid_out, _other_array, lambda _, x: x)(rng, array)

    made = tuple(output(np.asarray(each)) for each in as_tuple(result))
    return made if isinstance(result, tuple) else made[0]
