"""Publish the kernels of matrix products and factorisations. They share a module, as each module is slow to compile."""

from engine._kernels.linalg._lanes cimport cholesky, combine, eigh, pivots, solve
from engine._kernels.linalg._strips cimport BAND
from engine._kernels.linalg._tiles cimport has_strips, multiply
from engine._kernels.linalg.parameters cimport DOTS, STRIPS
from engine._kernels.vec cimport f64

addresses = {
    "multiply": <size_t>&multiply, "combine": <size_t>&combine, "solve": <size_t>&solve, "pivots": <size_t>&pivots,
    "cholesky": <size_t>&cholesky, "eigh": <size_t>&eigh,
    "vector_bytes": sizeof(f64), "band_rows": <int>BAND, "last_method": <int>STRIPS if has_strips() else <int>DOTS,
}
