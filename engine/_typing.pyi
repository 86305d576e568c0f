"""Define the types that the generated stubs are written in. This module exists only for type checkers."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from engine._accelerate.tensor import Tensor
from engine._core.meta_array import MetaArray
from engine._dispatch.structured_op import StructuredOp
from engine._dispatch.ufunc import Op

# mypy gives Any to a call that fits overloads with different results, if the argument's type contains Any, as
# NDArray[Any] does. So no ndarray may fit Foreign or Kept, and all other overloads must take the same Input.

class _Pandas(Protocol):
    @property
    def iloc(self) -> Any: ...

class _Xarray(Protocol):
    @property
    def dims(self) -> Any: ...

class _Dask(Protocol):
    def __dask_graph__(self) -> Any: ...

class _Sparse(Protocol):
    def tocsr(self) -> Any: ...

class _DLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

# Another library's container, which decides the type of the result.
Foreign: TypeAlias = _Pandas | _Xarray | _Dask | _Sparse
# An array whose results have its own type.
Kept = TypeVar("Kept", Tensor, MetaArray)
Floating = TypeVar("Floating", bound=np.floating[Any])
Special: TypeAlias = Foreign | Tensor | MetaArray
Scalar: TypeAlias = complex | np.generic
Input: TypeAlias = ArrayLike | MetaArray | Foreign | _DLPack
Inputs: TypeAlias = Sequence[object] | Input  # mypy takes [x, 0] for a list of objects
Array: TypeAlias = NDArray[Any]

Out: TypeAlias = Any  # an array of any kind, a tuple of arrays and None, or an ellipsis
Axis: TypeAlias = SupportsIndex | str  # pandas and xarray name their axes
Axes: TypeAlias = Axis | Sequence[Axis]
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex | None] | str  # such as padding="same"
DType: TypeAlias = DTypeLike
Int: TypeAlias = SupportsIndex
Float: TypeAlias = SupportsFloat | complex
Bool: TypeAlias = int | np.bool
Function: TypeAlias = Callable[..., Any]

_A = TypeVar("_A")

# These have the fields of NumPy's named tuples, which are private and have no type parameter in some versions.
class EigResult(NamedTuple, Generic[_A]):
    eigenvalues: _A
    eigenvectors: _A

class QRResult(NamedTuple, Generic[_A]):
    Q: _A
    R: _A

class SVDResult(NamedTuple, Generic[_A]):
    U: _A
    S: _A
    Vh: _A

class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any

class Ufunc(Op):
    def reduce(
        self,
        array: Input,
        axis: Axes | None = 0,
        dtype: DType | None = None,
        out: Out = None,
        keepdims: Bool = False,
        initial: Any = ...,
        where: Input = True,
    ) -> Any: ...
    @overload
    def accumulate(self, array: Special, *args: Any, **kwargs: Any) -> Any: ...
    @overload
    def accumulate(self, array: Input, axis: Axis = 0, dtype: DType | None = None, out: Out = None) -> Array: ...
    @overload
    def reduceat(self, array: Special, *args: Any, **kwargs: Any) -> Any: ...
    @overload
    def reduceat(
        self, array: Input, indices: Input, axis: Axis = 0, dtype: DType | None = None, out: Out = None
    ) -> Array: ...

class GeneralisedUfunc(StructuredOp):
    nin: int
    nout: int
    nargs: int
    ntypes: int
    types: list[str]
    identity: None
    signature: str
    def resolve_dtypes(self, dtypes: tuple[Any, ...], /, **kwargs: Any) -> tuple[np.dtype[Any], ...]: ...
