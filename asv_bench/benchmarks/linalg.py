"""Products and factorisations beside the peers, and on both sizes of each threshold."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values


def _definite(shape: tuple[int, ...], dtype: str = "float64") -> np.ndarray:
    a = values(shape, dtype)
    return a + a.mT.conj() + 2 * shape[-1] * np.eye(shape[-1], dtype=dtype)


def _batch(size: int) -> tuple[int, int, int]:
    return 2**18 // size**2, size, size


class BatchedProduct(Timed):
    """ACROSS_ENTRIES lies between the sizes 5 and 6, or 8 and 9 if complex, and BASELINE_SIZE at 49."""

    params = (LIBRARIES, [2, 4, 5, 6, 8, 9, 16, 48, 49], ["float32", "float64", "complex128", "int32"])
    param_names = ("library", "size", "dtype")

    def setup(self, library: str, size: int, dtype: str) -> None:
        self.call = bind(library, "matmul", values(_batch(size), dtype), values(_batch(size), dtype, seed=1))

    def time_matmul(self, *parameters: Any) -> None:
        self.call()


class Product(Timed):
    """Rows, depth and columns. FEW_ROWS is 12; so few stream b, by STREAMED_DEPTH, beyond STREAMED_BYTES.

    Threads start at twice THREAD_WORK. Strips run up to STRIPS_SIZE, 2048;
    1024 cubed has full tiles of STRIPS_TILE and STRIPS_BYTES, in blocks of BLOCK_DEPTH.
    Two of STREAMED_PART make 512, and UNCACHED_BYTES lies between 8000 and 9000 rows of 250 in float64.
    """

    params = (
        LIBRARIES,
        [
            (3, 3, 3), (256, 256, 1), (1, 256, 256), (80, 80, 80), (256, 256, 256), (1024, 1024, 1024), (1, 10_000, 1),
            (64, 64, 64), (2000, 2000, 1), (10, 100_000, 10), (100_000, 3, 3), (3, 3, 100_000),
            (12, 1000, 1000), (13, 1000, 1000), (2047, 2047, 2047), (2048, 2048, 2048),
            (100, 100, 100), (128, 128, 128), (129, 129, 129), (100_000, 20, 1), (1, 100_000, 20), (1, 100_000, 65),
            (1, 511, 1000), (1, 512, 1000), (9000, 250, 1), (8000, 250, 1),
        ],
        ["float32", "float64"],
    )  # fmt: skip
    param_names = ("library", "sizes", "dtype")

    def setup(self, library: str, sizes: tuple[int, int, int], dtype: str) -> None:
        self.call = bind(library, "matmul", values(sizes[:2], dtype), values(sizes[1:], dtype, seed=1))

    def time_matmul(self, *parameters: Any) -> None:
        self.call()


class TransposedProduct(Timed):
    """TURNED_ROWS is 64, and SYMMETRIC_SIZE 97. A transposed a has FAR_COLUMNS from 256 rows on."""

    params = (LIBRARIES, ["a @ b.T", "a.T @ b", "a @ a.T"], [4, 64, 65, 96, 97, 255, 256])
    param_names = ("library", "product", "rows")

    def setup(self, library: str, product: str, rows: int) -> None:
        a, b = values((rows, 1024), "float32"), values((1024, 1024), "float32", seed=1)
        factors = {"a @ b.T": (a, b.T), "a.T @ b": (a.T.copy().T, b), "a @ a.T": (a, a.T)}
        self.call = bind(library, "matmul", *factors[product])

    def time_matmul(self, *parameters: Any) -> None:
        self.call()


class ProductWithoutBlas(Timed):
    """Blocks of CACHED_TILE and CACHED_ENTRIES."""

    params = (LIBRARIES, [(200, 200, 200), (1000, 1000, 1)], ["int8", "int32", "int64", "float16", "bool"])
    param_names = ("library", "sizes", "dtype")
    setup = Product.setup

    def time_matmul(self, *parameters: Any) -> None:
        self.call()


class ProductThenTanh(Timed):
    """Two thread pools that spin against each other would show here."""

    params = (LIBRARIES, [256, 1024])
    param_names = ("library", "size")

    def setup(self, library: str, size: int) -> None:
        product = bind(library, "matmul", values((size, size), "float32"), values((size, size), "float32", seed=1))
        tanh = importlib.import_module(library).tanh
        self.call = lambda: tanh(product())

    def time_both(self, *parameters: Any) -> None:
        self.call()


class Factorisation(Timed):
    params: tuple[list[Any], ...]
    param_names = ("library", "op", "shape")

    def setup(self, library: str, op: str, shape: tuple[int, ...]) -> None:
        right = [values((*shape[:-1], 4))] if op == "solve" else []
        self.call = bind(library, f"linalg.{op}", _definite(shape), *right)


class BatchedFactorisation(Factorisation):
    """ACROSS_EIGH lies between the sizes 24 and 25, and ACROSS_SIZE between 32 and 33."""

    params = (
        LIBRARIES,
        ["solve", "inv", "det", "cholesky", "eigh", "svd", "qr"],
        [(3, 3, 3), (4, 3, 3), *(_batch(size) for size in (3, 8, 16, 24, 25, 32, 33))],
    )

    def time_op(self, *parameters: Any) -> None:
        self.call()


class UnbatchedFactorisation(Factorisation):
    """The cost of a call. UNBATCHED_SIZE lies between 20 and 21."""

    params = (LIBRARIES, ["solve", "inv", "det", "cholesky", "eigh"], [(n, n) for n in (3, 20, 21, 64)])

    def time_op(self, *parameters: Any) -> None:
        self.call()


class LargeFactorisation(Factorisation):
    """PANELS_SIZE is at 192 and 288, panels widen at 320, 512 and 1536, and LIBRARY_THREADS_WORK is at 512 for eigh."""

    params = (LIBRARIES, ["solve", "inv", "cholesky", "eigh"], [(n, n) for n in (160, 200, 300, 500, 520, 800, 1600)])

    def time_op(self, *parameters: Any) -> None:
        self.call()
