"""Contractions beside the peers, and on both sides of the thresholds in engine/_ops/linalg/contracting.py."""

from __future__ import annotations

from typing import Any

from .common import LIBRARIES, Timed, bind, values

_CONTRACTIONS = {
    "row dots": ("ij,ij->i", (10**6, 3), (10**6, 3)),
    "column dots": ("ij,ij->j", (1000, 1500), (1000, 1500)),
    "quadratic form": ("ni,ij,nj->n", (10**5, 8), (8, 8), (10**5, 8)),
    "batched product": ("bid,bjd->bij", (16, 200, 32), (16, 200, 32)),
    "weighted scatter": ("nk,nki,nkj->kij", (20_000, 6), (20_000, 6, 4), (20_000, 6, 4)),
    "tiny": ("ij,kj->ik", (3, 3), (3, 3)),
    **{f"MIN_RUN {n}": ("aib,ij->ajb", (2000, 20, n), (20, 20)) for n in (15, 16)},
    **{f"MIN_LANES {n}": ("ijn,jn->in", (2000, 50, n), (50, n)) for n in (7, 8)},
}


class Einsum(Timed):
    params = (LIBRARIES, list(_CONTRACTIONS))
    param_names = ("library", "contraction")

    def setup(self, library: str, contraction: str) -> None:
        subscripts, *shapes = _CONTRACTIONS[contraction]
        self.call = bind(library, "einsum", subscripts, *[values(shape, seed=at) for at, shape in enumerate(shapes)])

    def time_einsum(self, *parameters: Any) -> None:
        self.call()


class Dots(Timed):
    """PAIRS_DEPTH of multiplying.py lies after the length 4096, and for int16, which is packed, after 256."""

    params = (LIBRARIES, [3, 8, 40, 256, 257, 4096, 4097], ["float32", "float64", "complex128", "int16"])
    param_names = ("library", "length", "dtype")

    def setup(self, library: str, length: int, dtype: str) -> None:
        shape = 2**18 // length, length
        self.call = bind(library, "linalg.vecdot", values(shape, dtype), values(shape, dtype, seed=1))

    def time_vecdot(self, *parameters: Any) -> None:
        self.call()
