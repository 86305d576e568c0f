"""Every elementwise loop and cast gives the same bits on AVX2 and on AVX-512. Both targets are called directly."""

import functools
import importlib
import itertools
import re
from ctypes import CFUNCTYPE, c_int, c_ssize_t, c_void_p

import ml_dtypes  # noqa: F401  (names the dtypes that NumPy lacks)
import numpy as np
import pytest

from engine._core import registry
from engine._core.cpu import supported_targets
from engine._core.schema import LoopSpec
from engine._generated import build
from engine._generated.loops import LOOPS
from tests.conftest import ROOT

TARGETS = ("avx2", "avx512")
pytestmark = pytest.mark.skipif(not set(TARGETS) <= set(supported_targets()), reason="needs AVX2 and AVX-512")

Loop = CFUNCTYPE(c_int, c_void_p, c_void_p, c_ssize_t, c_void_p)
Cast = CFUNCTYPE(None, c_void_p, c_void_p, c_ssize_t)
RUN = 256  # elements of one kind in a row, so that whole vectors take a formula's usual path
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, np.inf, -np.inf, np.nan, 1e-40, 1e-310, 3e38, -1.7e308]


@functools.cache
def operand(dtype, seed):
    """Return runs of usual values, of any bits and of special values; those with rare others among them; and a mixture.

    The rare ones send a wide vector down a formula's other path, while one of its halves would keep to the usual one.
    """
    rng = np.random.default_rng(seed)
    if dtype.kind == "c":
        parts = [operand(np.finfo(dtype).dtype, seed + offset) for offset in (10, 20)]
        return np.stack(parts, -1).view(dtype).ravel()
    any_bits = rng.integers(0, 256, 4 * RUN * dtype.itemsize, np.uint8).view(dtype)
    with np.errstate(all="ignore"):
        if dtype.kind in "biu":
            usual = [rng.integers(*span, RUN) for span in [(0, 2), (1, 70), (-9, 9), (0, 1 << 40)] * 2]
            special = (1 << rng.integers(0, 64, 4 * RUN)) - rng.integers(0, 2, 4 * RUN)
        else:
            spans = [(0, 1), (-1, 1), (1, 4), (0, 30), (-30, 30), (-800, 800), (-1e-4, 1e-4), (0, 1e5)]
            usual, special = [rng.uniform(*span, RUN) for span in spans], rng.choice(SPECIAL, 4 * RUN)
        usual, odd = np.concatenate(usual).astype(dtype), np.concatenate([any_bits, special.astype(dtype)])
    sprinkled = np.tile(usual, 2)
    sprinkled[::61] = rng.choice(odd, len(sprinkled[::61]))
    return np.concatenate([usual, odd, sprinkled, rng.permutation(np.concatenate([usual, odd]))[:-3]])


def addresses(target, module):
    built_for = build.LOWER_TARGETS[target].get(module, target)
    return importlib.import_module(f"engine._generated.{built_for}.{module}").addresses


def bits(result):
    """Return the bytes of a result. All NaNs count as one, as the compiler decides which of two is passed on."""
    numbers = result.view(result.real.dtype)
    with np.errstate(invalid="ignore"):
        is_nan = numbers != numbers
    return is_nan.tobytes() + numbers[~is_nan].tobytes()


def run_loop(target, spec, inputs):
    outputs = [np.zeros(len(inputs[0]), dtype) for dtype in spec.computes[len(inputs) :]]
    arrays = outputs + inputs
    data = (c_void_p * len(arrays))(*[array.ctypes.data for array in arrays])
    strides = (c_ssize_t * len(arrays))(*[array.strides[0] for array in arrays])
    Loop(addresses(target, spec.family)[spec.symbol])(data, strides, len(inputs[0]), None)
    return [bits(output) for output in outputs]


def test_every_loop():
    specs = {row[2:4]: (name, LoopSpec(*row)) for name, rows in LOOPS.items() for row in rows if row[2]}
    differing = set()
    for name, spec in specs.values():
        *first, last = [
            operand(np.dtype(dtype), i) for i, dtype in enumerate(spec.computes[: registry.lookup(name).nin])
        ]
        if spec.guard_error or name == "_round_to_multiple":  # their callers let only such a last input through
            last = np.maximum(last, 1)
        scalars = [np.broadcast_to(last[at], last.shape) for at in (1, RUN + 1, 2 * RUN + 1)] if first else []
        for given in (last, *scalars):
            narrow, wide = (run_loop(target, spec, [*first, given]) for target in TARGETS)
            differing |= {spec.symbol} if narrow != wide else set()
    assert len(specs) > 800
    assert not differing


def test_every_cast():
    header = (ROOT / "engine/_kernels/abi.h").read_text()
    names = re.findall(r"\w+", header.partition("enum DType {")[2].partition("DTYPE_COUNT")[0].lower())
    tables = [(c_void_p * len(names) ** 2).from_address(addresses(t, "transfer")["transfer"]) for t in TARGETS]
    for index, (source, target) in enumerate(itertools.product(names, repeat=2)):
        if tables[0][index] and "complex32" not in (source, target):
            x = operand(np.dtype(source), 0)
            narrow, wide = np.zeros((2, len(x)), target)
            for table, result in zip(tables, (narrow, wide), strict=True):
                Cast(table[index])(result.ctypes.data, x.ctypes.data, len(x))
            assert bits(narrow) == bits(wide), (source, target)
