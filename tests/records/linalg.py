"""Products and factorisations. NumPy is the reference of its own names, and PyTorch of the others."""

import numpy as np
import scipy.sparse

from tests.matrices import assert_like, conditioned, dense
from tests.records.record import Agreement, Drawn, Record, by_name, given, of, within
from tests.samples import COMPLEX, WIDE_FLOATS

DTYPES = WIDE_FLOATS + COMPLEX
AGREEMENT = Agreement(assert_like, lambda got, want: assert_like(got, want, 20), torch=within(500))


def real(*shape):
    return Drawn(lambda rng, dtype: dense(rng, shape, np.finfo(dtype).dtype))


def _definite(*shape):
    return Drawn(lambda rng, dtype: conditioned(rng, shape, dtype, definite=True))


def _magnitudes(results):
    """Drop the phases, which are arbitrary in eigenvectors and singular vectors."""
    return tuple(map(abs, results))


def _leading_magnitudes(results):
    """Drop also the singular vectors that only complete a basis."""
    return tuple(abs(x)[..., :3, :3] for x in results)


def _cond(x, p):
    return np.linalg.cond(x, p).real  # it is complex in NumPy 2.1


_SQUARES, _SQUARE = _definite(5, 4, 4), _definite(4, 4)
_TALL, _RIGHT, _TAU = of(2, 5, 3), of(5, 4, 2), of(2, 3)
_SPARSE = Drawn(lambda rng, dtype: scipy.sparse.csr_array(dense(rng, (5, 4), dtype) * (rng.random((5, 4)) < 0.3)))

_SAMPLES = {
    "matmul linalg.matmul aten.matmul": given(of(3, 1, 5, 4), of(2, 4, 6)),
    "mm": given(of(5, 4), of(4, 6)),
    "mv": given(of(5, 4), of(4)),
    "bmm aten._bmm": given(of(6, 3, 4), of(6, 4, 2)),
    "addmm": given(of(6), of(5, 4), of(4, 6), beta=2, alpha=0.5),
    "addmv": given(of(5), of(5, 4), of(4), beta=-1),
    "addr": given(of(5, 1), of(5), of(4), alpha=3),
    "baddbmm addbmm": given(of(3, 2), of(6, 3, 4), of(6, 4, 2), beta=0.5, alpha=2),
    "dot": given(of(2, 3, 4), of(5, 4, 2)),
    "inner aten.inner kron aten.kron outer": given(of(2, 3, 4), of(5, 4)),
    "aten.dot aten.vdot linalg.outer ger": given(of(7), of(7)),
    "vdot": given(of(2, 3, 4), of(6, 2, 2)),
    "tensordot linalg.tensordot": given(of(2, 3, 4), of(3, 4, 5)),
    "aten.tensordot": given(of(2, 3, 4), of(4, 5, 1), [2, 0], [0, 2]),
    "aten._compute_linear_combination": given(of(3, 4, 2), real(5, 3)),
    "cross": given(of(3, 5), of(2, 1, 3), 0, -1, 1),
    "linalg.cross aten.cross": given(of(5, 3), of(5, 3)),
    "aten.hspmm": given(_SPARSE, of(4, 3)),
    "aten.sspaddmm": given(_SPARSE, _SPARSE, of(4, 4), beta=2, alpha=3),
    "linalg.solve aten.linalg_solve": given(_SQUARES, _RIGHT),
    "aten.solve aten.cholesky_solve aten.triangular_solve": given(_RIGHT, _SQUARES),
    "aten.lu_solve": given(_RIGHT, _SQUARE, np.array([3, 2, 4, 4], np.int32)),
    "linalg.inv linalg.det linalg.slogdet linalg.cholesky aten.cholesky_inverse": given(_SQUARES),
    "linalg.eigh linalg.eigvalsh aten.symeig": given(_SQUARES),
    "linalg.eig linalg.eigvals": given(of(9, 6, 6)),
    "aten.eig": given(of(6, 6), True),
    "linalg.tensorinv": given(of(2, 3, 6)),
    "linalg.tensorsolve aten.linalg_tensorsolve": given(of(6, 2, 3), of(6)),
    "linalg.qr aten.linalg_qr aten.qr aten.geqrf": given(_TALL),
    "aten.linalg_householder_product aten.orgqr": given(_TALL, _TAU),
    "aten.ormqr": given(_TALL, _TAU, of(2, 5, 4)),
    "linalg.lstsq": given(of(5, 3), of(5, 2)),
    "aten.lstsq": given(of(5, 2), of(5, 3)),
    "linalg.svd aten.linalg_svd linalg.svdvals aten.svd linalg.pinv linalg.matrix_rank": given(_TALL),
    "linalg.matrix_power": given(_SQUARES, -3),
    "linalg.norm aten.linalg_norm": given(_TALL, 2, (2, 0)),
    "linalg.matrix_norm": given(_TALL, ord=1),
    "aten.nuclear_norm": given(_TALL, (0, 1), True),
    "linalg.cond aten.linalg_cond": given(_SQUARES, "fro"),
    "linalg.multi_dot": given([of(2, 5), of(5, 3), of(3, 4)]),
}
_LARGE = {
    "matmul bmm": given(of(3000, 4, 5), of(3000, 5, 3)),
    "linalg.solve": given(of(2000, 4, 4), of(2000, 4, 2)),
    "linalg.inv linalg.det linalg.eigvalsh linalg.qr": given(of(2000, 4, 4)),
}
_FIELDS = {
    "linalg.eigh linalg.eig linalg.svd aten.symeig aten.eig aten.svd": {"canonical": _magnitudes},
    "aten.linalg_svd": {"canonical": _leading_magnitudes},
    "linalg.cond": {"reference": _cond},
}

RECORDS = [
    Record(name, DTYPES, sample=sample, large=by_name(_LARGE).get(name), agreement=AGREEMENT,
           **by_name(_FIELDS).get(name, {}))
    for name, sample in by_name(_SAMPLES).items()
]  # fmt: skip
