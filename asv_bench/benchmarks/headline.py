"""A cross-section of the engine, weak spots included. docs/reference/performance.md shows it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values

_SQUARE = (2048, 2048)
_IMAGES = (8, 64, 56, 56)
# Each is named by its op and its operands, which are float64 unless it says otherwise.
_CASES: dict[str, Callable[[], tuple[Any, ...]]] = {
    "add, 8M": lambda: ("add", values(2**23), values(2**23)),
    "add, 2048 x 2048, one transposed": lambda: ("add", values(_SQUARE).T, values(_SQUARE)),
    "add, every other of 4M": lambda: ("add", values(2**22)[::2], values(2**22)[1::2]),
    "multiply, a float32 image by 3 gains": lambda: ("multiply", values((1080, 1920, 3), "f4"), values(3, "f4")),
    "exp, 1M float32": lambda: ("exp", values(2**20, "float32")),
    "sin, 1M": lambda: ("sin", values(2**20, high=50)),
    "special.erf, 1M": lambda: ("special.erf", values(2**20, low=-3, high=3)),
    "special.gammaln, 1M": lambda: ("special.gammaln", values(2**20, high=50)),
    "sum, 8M": lambda: ("sum", values(2**23)),
    "sum, rows of 2048 x 2048 float32": lambda: ("sum", values(_SQUARE, "float32"), 1),
    "argmin, columns of 2048 x 2048": lambda: ("argmin", values(_SQUARE), 0),
    "std, 4M": lambda: ("std", values(2**22)),
    "cumsum, 4M": lambda: ("cumsum", values(2**22), 0),
    "sort, 2M": lambda: ("sort", values(2**21)),
    "median, 2M": lambda: ("median", values(2**21)),
    "searchsorted, 512K in 512K": lambda: ("searchsorted", np.sort(values(2**19)), values(2**19, seed=1)),
    "unique, 1M int64 of 1000 values": lambda: ("unique", values(2**20, "int64") % 1000),
    "nonzero, 16 bools": lambda: ("nonzero", values(16) < 0.5),
    "dot, 128K": lambda: ("dot", values(2**17), values(2**17, seed=1)),
    "matmul, 1024 x 1024": lambda: ("matmul", values((1024, 1024)), values((1024, 1024))),
    "einsum, ij,ij->i of 1M x 3": lambda: ("einsum", "ij,ij->i", values((10**6, 3)), values((10**6, 3))),
    "linalg.inv, 30,000 of 3 x 3": lambda: ("linalg.inv", values((30000, 3, 3)) + 3 * np.eye(3)),
    "linalg.solve, 4 x 4": lambda: ("linalg.solve", values((4, 4)) + 4 * np.eye(4), values(4)),
    "linalg.solve, 800 x 800": lambda: ("linalg.solve", values((800, 800)) + 800 * np.eye(800), values(800)),
    "fft.fft2, 1024 x 1024 complex128": lambda: ("fft.fft2", values((1024, 1024), "complex128")),
    "nn.conv2d, 3 x 3 on 8 x 64 x 56 x 56 float32": lambda: (
        "nn.conv2d", values(_IMAGES, "f4"), values((64, 64, 3, 3), "f4")
    ),
    "nn.max_pool2d, 3 x 3 by 2 on those": lambda: ("nn.max_pool2d", values(_IMAGES, "f4"), 3, 2),
    "nn.layer_norm, 4096 x 768 float32": lambda: ("nn.layer_norm", values((4096, 768), "f4"), (768,)),
    "nn.scaled_dot_product_attention, 12 x 512 x 64 float32": lambda: (
        "nn.scaled_dot_product_attention", *[values((1, 12, 512, 64), "f4")] * 3
    ),
    "agg.move_mean, 2M by 30": lambda: ("agg.move_mean", values(2**21), 30),
}  # fmt: skip


class Headline(Timed):
    params = (list(_CASES), LIBRARIES)
    param_names = ("case", "library")

    def setup(self, case: str, library: str) -> None:
        self.call = bind(library, *_CASES[case]())

    def time_call(self, case: str, library: str) -> None:
        self.call()
