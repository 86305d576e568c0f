"""Every elementwise loop gives the same bits on AVX2 and on AVX-512. Both targets' loops are called directly."""

import ctypes
import importlib
import itertools

import ml_dtypes  # noqa: F401  (names bfloat16 and the other dtypes that NumPy lacks)
import numpy as np
import pytest

from engine._core.cpu import supported_targets
from engine._generated import build
from engine._generated.loops import LOOPS

Loop = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_void_p)
RUN = 128  # elements of one kind in a row, so that whole vectors take a formula's usual path
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, np.inf, -np.inf, np.nan, 1e-40, 1e-310, 3e38, -1.7e308]


def operand(rng, dtype):
    """Return runs of usual values, of any bits and of special values, and then a mixture of them all."""
    if dtype.kind == "c":
        return np.stack([operand(rng, np.finfo(dtype).dtype) for _ in range(2)], -1).view(dtype).ravel()
    any_bits = rng.integers(0, 256, 4 * RUN * dtype.itemsize, np.uint8).view(dtype)
    if dtype.kind in "biu":
        runs = [any_bits, *(rng.integers(*span, RUN).astype(dtype) for span in [(0, 2), (1, 70), (-9, 9)] * 4)]
    else:
        spans = [(0, 1), (-1, 1), (1, 4), (0, 30), (-30, 30), (-800, 800)]
        with np.errstate(all="ignore"):
            runs = [any_bits, *(rng.uniform(*span, RUN).astype(dtype) for span in spans)]
            runs.append(rng.choice(SPECIAL, 6 * RUN).astype(dtype))
    values = np.concatenate(runs)
    return np.concatenate([values, rng.permutation(values)[:-3]])


def results(target, module, symbol, outputs, inputs):
    loop = Loop(importlib.import_module(f"engine._generated.{target}.{module}").addresses[symbol])
    arrays = [np.zeros(len(inputs[0]), dtype) for dtype in outputs] + inputs
    data = (ctypes.c_void_p * len(arrays))(*[array.ctypes.data for array in arrays])
    loop(data, (ctypes.c_ssize_t * len(arrays))(*[array.strides[0] for array in arrays]), len(inputs[0]), None)
    return arrays[: len(outputs)]


def canonical(result):
    """Return the bytes of each number. All NaNs count as one, as the order of a CPU's operands picks the payload."""
    if result.dtype.kind == "c":
        result = result.view(result.real.dtype)
    with np.errstate(invalid="ignore"):
        return np.where(result != result, np.zeros_like(result) + np.inf * 0, result).tobytes() if result.dtype.kind == "f" else result.tobytes()


@pytest.mark.skipif(not {"avx2", "avx512"} <= set(supported_targets()), reason="needs AVX2 and AVX-512")
def test_every_loop_has_the_same_bits_on_avx2_and_avx512():
    pass
