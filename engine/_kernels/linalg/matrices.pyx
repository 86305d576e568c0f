"""Publish the kernels of matrix products and factorisations. They share a module, as each module is slow to compile."""

from engine._kernels.linalg._bools cimport multiply_bools
from engine._kernels.linalg._lanes cimport cholesky, combine, eigh, pivots, solve
from engine._kernels.linalg._tiles cimport multiply
from engine._kernels.vec cimport f64
from engine._kernels.vec.gemm cimport BAND

addresses = {
    "multiply": <size_t>&multiply, "combine": <size_t>&combine, "solve": <size_t>&solve, "pivots": <size_t>&pivots,
    "cholesky": <size_t>&cholesky, "eigh": <size_t>&eigh, "multiply_bools": <size_t>&multiply_bools,
    "vector_bytes": sizeof(f64), "band_rows": <int>BAND,
}
