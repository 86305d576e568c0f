from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine._core import registry
from tests.samples import COMPLEX, FLOATS, operands


@dataclass(frozen=True)
class Record:
    """What the generic tests need to know of an op."""

    name: str
    dtypes: Sequence[np.dtype]
    # The oracle; NumPy's function of that name by default.
    reference: Callable | None = None
    # 0 demands the reference's very values. Otherwise it runs in a wider dtype, and this is the error allowed.
    ulps: float = 0
    complex_ulps: float | None = None  # if it differs
    # The dtypes of the array arguments, given the dtype under test; all the same by default.
    inputs: Callable | None = None
    # Maps the sampled arrays into the domain on which the reference is right.
    domain: Callable | None = None
    # Makes the positional arguments from `rng` and a dtype, for an op that is not elementwise.
    sample: Callable | None = None
    options: Sequence[dict] = ({},)
    # Whether infinities and NaN among complex arguments are compared; C99 leaves them open for arithmetic.
    complex_edges: bool = True
    zero_signs: bool = True
    # Whether the reference's floating-point errors are the op's.
    reference_flags: bool = True
    # Whether `out` may have any dtype, as in NumPy's reductions.
    casts_unsafely: bool = False
    # Calls that must be refused: (exception, arguments, keywords).
    invalid: Sequence[tuple] = field(default=())

    def __str__(self):
        return self.name

    @property
    def op(self):
        return registry.lookup(self.name)

    @property
    def oracle(self):
        return self.reference or getattr(np, self.name)

    def arguments(self, rng, dtype):
        if self.sample:
            return list(self.sample(rng, dtype))
        dtypes = self.inputs(dtype) if self.inputs else [dtype] * getattr(self.op, "nin", 1)
        arrays = operands(rng, [np.dtype(each) for each in dtypes], self.complex_edges or dtype not in COMPLEX)
        with np.errstate(all="ignore"):
            return list(self.domain(*arrays)) if self.domain else arrays

    def tolerance(self, dtype):
        if dtype in COMPLEX and self.complex_ulps is not None:
            return self.complex_ulps
        return self.ulps if dtype in FLOATS + COMPLEX else 0


def widened(array):
    """In a dtype that has more digits, where the platform has one."""
    if not isinstance(array, np.ndarray) or array.dtype not in FLOATS + COMPLEX:
        return array
    if array.dtype in COMPLEX:
        return array.astype(np.clongdouble if array.dtype == np.complex128 else complex)
    return array.astype(np.longdouble if array.dtype == np.float64 else float)


def through_float32(function):
    """For reduced floats: computed in float32 and rounded once."""

    def reference(*arrays, **options):
        dtype = arrays[0].dtype
        if dtype not in FLOATS or dtype.itemsize > 2:
            return function(*arrays, **options)
        return function(*(array.astype(np.float32) for array in arrays), **options).astype(dtype)

    return reference
