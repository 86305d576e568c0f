"""A call of each product, factorisation, transform and draw. tests/ops/linalg/test_linalg_calls.py runs its tests on each."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from tests.matrices import conditioned, dense


class Drawn(NamedTuple):
    """Stands for an array of the dtype under test."""

    shape: tuple
    kind: str = "dense"

    def make(self, rng, dtype):
        if self.kind == "definite":
            return conditioned(rng, self.shape, dtype, definite=True)
        if self.kind == "sparse":
            return scipy.sparse.csr_array(dense(rng, self.shape, dtype) * (rng.random(self.shape) < 0.3))
        if self.kind == "probabilities":
            return rng.random(self.shape).astype(np.finfo(dtype).dtype)
        return dense(rng, self.shape, np.finfo(dtype).dtype if self.kind == "real" else dtype)


def _of(*shape):
    return Drawn(shape)


_SQUARES, _SQUARE = Drawn((5, 4, 4), "definite"), Drawn((4, 4), "definite")
_TALL, _RIGHT, _TAU = _of(2, 5, 3), _of(5, 4, 2), _of(2, 3)
_REAL, _CHANCES, _SPARSE = Drawn((3, 4, 6), "real"), Drawn((4, 6), "probabilities"), Drawn((5, 4), "sparse")

# The names of ops, their arguments and perhaps keywords.
_CALLS = {
    "matmul linalg.matmul aten.matmul": [_of(3, 1, 5, 4), _of(2, 4, 6)],
    "mm": [_of(5, 4), _of(4, 6)],
    "mv": [_of(5, 4), _of(4)],
    "bmm aten._bmm": [_of(6, 3, 4), _of(6, 4, 2)],
    "addmm": [_of(6), _of(5, 4), _of(4, 6), {"beta": 2, "alpha": 0.5}],
    "addmv": [_of(5), _of(5, 4), _of(4), {"beta": -1}],
    "addr": [_of(5, 1), _of(5), _of(4), {"alpha": 3}],
    "baddbmm addbmm": [_of(3, 2), _of(6, 3, 4), _of(6, 4, 2), {"beta": 0.5, "alpha": 2}],
    "dot": [_of(2, 3, 4), _of(5, 4, 2)],
    "inner aten.inner kron aten.kron outer": [_of(2, 3, 4), _of(5, 4)],
    "aten.dot aten.vdot linalg.outer ger": [_of(7), _of(7)],
    "vdot": [_of(2, 3, 4), _of(6, 2, 2)],
    "tensordot linalg.tensordot": [_of(2, 3, 4), _of(3, 4, 5)],
    "aten.tensordot": [_of(2, 3, 4), _of(4, 5, 1), [2, 0], [0, 2]],
    "aten._compute_linear_combination": [_of(3, 4, 2), Drawn((5, 3), "real")],
    "cross": [_of(3, 5), _of(2, 1, 3), 0, -1, 1],
    "linalg.cross aten.cross": [_of(5, 3), _of(5, 3)],
    "aten.hspmm": [_SPARSE, _of(4, 3)],
    "aten.sspaddmm": [_SPARSE, _SPARSE, _of(4, 4), {"beta": 2, "alpha": 3}],
    "linalg.solve aten.linalg_solve": [_SQUARES, _RIGHT],
    "aten.solve aten.cholesky_solve aten.triangular_solve": [_RIGHT, _SQUARES],
    "aten.lu_solve": [_RIGHT, _SQUARE, np.array([3, 2, 4, 4], np.int32)],
    "linalg.inv linalg.det linalg.slogdet linalg.cholesky aten.cholesky_inverse": [_SQUARES],
    "linalg.eigh linalg.eigvalsh aten.symeig": [_SQUARES],
    "linalg.eig linalg.eigvals": [_of(9, 6, 6)],
    "aten.eig": [_of(6, 6), True],
    "linalg.tensorinv": [_of(2, 3, 6)],
    "linalg.tensorsolve aten.linalg_tensorsolve": [_of(6, 2, 3), _of(6)],
    "linalg.qr aten.linalg_qr aten.qr aten.geqrf": [_TALL],
    "aten.linalg_householder_product aten.orgqr": [_TALL, _TAU],
    "aten.ormqr": [_TALL, _TAU, _of(2, 5, 4)],
    "linalg.lstsq": [_of(5, 3), _of(5, 2)],
    "aten.lstsq": [_of(5, 2), _of(5, 3)],
    "linalg.svd aten.linalg_svd linalg.svdvals aten.svd linalg.pinv linalg.matrix_rank": [_TALL],
    "linalg.matrix_power": [_SQUARES, -3],
    "linalg.norm aten.linalg_norm": [_TALL, 2, (2, 0)],
    "linalg.matrix_norm": [_TALL, {"ord": 1}],
    "aten.nuclear_norm": [_TALL, (0, 1), True],
    "linalg.cond aten.linalg_cond": [_SQUARES, "fro"],
    "fft.fft fft.ifft fft.irfft fft.hfft aten.fft_fft aten.fft_ifft aten.fft_irfft aten.fft_hfft": [_TALL, 7, 1],
    "fft.rfft fft.ihfft aten.fft_rfft aten.fft_ihfft": [_REAL, 5],
    "fft.fft2 fft.ifft2 fft.irfft2 aten.fft_fft2 aten.fft_ifft2 aten.fft_irfft2": [_TALL],
    "fft.fftn fft.ifftn fft.irfftn aten.fft_fftn aten.fft_ifftn aten.fft_irfftn": [_TALL, (4, 3), (2, 1), "ortho"],
    "fft.rfft2 fft.rfftn aten.fft_rfft2 aten.fft_rfftn": [_REAL],
    "aten._fft_c2c": [_TALL, [0, 2], 1, False],
    "aten._fft_r2c": [_REAL, [0, 2], 2, True],
    "aten._fft_c2r": [_TALL, [0, 2], 2, 5],
    "random.normal random.uniform aten.normal": [_REAL, _CHANCES, {"rng": 1}],
    "random.bernoulli aten.bernoulli": [_CHANCES, {"rng": 1}],
    "aten.multinomial": [_CHANCES, 3, {"rng": 1}],
}
CALLS = {name: call for names, call in _CALLS.items() for name in names.split()}
TESTED_APART = {*CALLS, "linalg.multi_dot"}  # which takes a list; tests/ops/linalg/test_products.py has it


def sample(name, rng, dtype):
    """The arguments and the keywords."""
    made = [each.make(rng, dtype) if isinstance(each, Drawn) else each for each in CALLS[name]]
    return (made[:-1], made[-1]) if isinstance(made[-1], dict) else (made, {})
