"""Check and normalise the arguments that ops share. Each error names the op."""

from __future__ import annotations

import contextlib
import itertools
import numbers
import operator
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine._core import dtypes, planning, promotion, substitution
from engine._core.compat import NO_VALUE
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._core.schema import OpSpec

SCALARS = (bool, int, float, complex)
CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
_DLPACK_HOST = (1, 3, 11)  # the devices whose memory is the CPU's: plain, pinned by CUDA, and pinned by ROCm
DISCARDS_IMAGINARY = "Casting complex values to real discards the imaginary part"


class NoKernel(TypeError):
    """Signal that the op's fallback must take the call, if it has one. Raise it before anything is written."""

    reason = "no kernel takes the dtypes or options"


class TooSmall(NoKernel):
    """Signal that the fallback would finish the call sooner. Raise it only where the two results are identical."""

    reason = "the call is too small to gain"


def exports_dlpack(value: Any) -> bool:
    """Return whether `value` is an array with DLPack. NumPy's scalars may have the protocol too, but are no arrays."""
    return hasattr(value, "__dlpack__") and not isinstance(value, (np.generic, type))


def as_operand(value: Any) -> Any:
    """Return `value` as a plain ndarray, without a copy where it has memory. Python scalars and meta arrays stay."""
    if type(value) in SCALARS or isinstance(value, MetaArray):
        return value
    if type(value) is planning.Placeholder:
        return value.as_ndarray()
    if isinstance(value, np.ndarray) or not exports_dlpack(value):
        return np.asarray(value)
    if value.__dlpack_device__()[0] not in _DLPACK_HOST:
        raise TypeError(f"the engine computes on the CPU, and this {value.__class__.__name__} is on another device")
    library, _, name = str(getattr(value, "dtype", "")).partition(".")
    if library == "torch" and name in promotion.EXTENSION_DTYPES and not value.requires_grad:
        # Neither PyTorch's __array__ nor NumPy's from_dlpack knows the dtypes of ml_dtypes.
        bits = value.view(getattr(sys.modules["torch"], f"int{8 * value.element_size()}"))
        return np.asarray(bits).view(promotion.dtype_named(name))
    # PyTorch's DLPack export drops a view's lazy negation, which its __array__ refuses.
    return np.asarray(value) if hasattr(value, "__array__") else np.from_dlpack(value)


def as_array(value: Any) -> Any:
    """Return `value` as a plain ndarray, a placeholder or a meta array."""
    if type(value) is planning.Placeholder:
        return value.as_ndarray()
    value = as_operand(value)
    return value if isinstance(value, MetaArray) else np.asarray(value)


def is_writeable(array: np.ndarray | MetaArray) -> bool:
    return array.writeable if isinstance(array, MetaArray) else array.flags.writeable


def array(op: str, value: Any) -> Any:
    """Return `value` as `as_array` does, and raise NoKernel unless the engine has casts for its dtype."""
    if type(value) is planning.Placeholder:
        value = value.as_ndarray()
    elif type(value) is not np.ndarray:
        if isinstance(value, np.ndarray) and isinstance(value, np.ma.MaskedArray):  # numpy.ma loads on first use
            raise NoKernel(f"{op}: no kernel takes a MaskedArray")
        value = as_array(value)
    if not dtypes.has_casts(value.dtype):
        raise NoKernel(f"{op}: no kernel takes {value.dtype}")
    return value


def contiguous(array: Any, dtype: np.dtype[Any]) -> Any:
    """Return `array` in C order, aligned and of `dtype`, as a copy only if need be. None stays None."""
    if array is None or (array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned):
        return array
    copy = planning.empty(array.shape, dtype)
    ops._copyto(array, out=copy, casting="unsafe")
    return copy


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder()


def integer(op: str, name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{op}: {name} must be an integer, not {value.__class__.__name__}") from None


def real(op: str, name: str, value: Any) -> float:
    is_0d = isinstance(value, np.ndarray | np.generic) and not value.ndim
    is_real_array = is_0d and promotion.category(value.dtype) < promotion.COMPLEX
    if not (is_real_array or isinstance(value, numbers.Real)):
        raise TypeError(f"{op}: {name} must be a real number, not {value.__class__.__name__}")
    return float(value)


def choice(op: str, name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{op}: {name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return str(value)


def axis(op: str, value: Any, ndim: int) -> int:
    """Return `value` as a non-negative axis of an array with `ndim` axes, or raise if it is out of range."""
    if type(value) is int and -ndim <= value < ndim:
        return value % ndim
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{op}: axis must be an integer, not bool")
    index = integer(op, "axis", value)
    if not -ndim <= index < ndim:
        raise np.exceptions.AxisError(index, ndim, op)
    return index % ndim


def axes(op: str, value: Any, ndim: int) -> tuple[int, ...]:
    """Return `value` as a tuple of distinct non-negative axes. It may be one axis, a sequence, or None for all."""
    if value is None:
        return tuple(range(ndim))
    if not isinstance(value, (tuple, list)):
        return (axis(op, value, ndim),)
    found = tuple([axis(op, each, ndim) for each in value])
    if len(set(found)) < len(found):
        raise ValueError(f"{op}: duplicate value in axis {value}")
    return found


def given(value: Any, default: Any = None) -> Any:
    """Return `value`, or `default` if it is the marker that NumPy's wrappers pass on for an omitted argument."""
    return default if value is NO_VALUE else value


def broadcast_shapes(op: str, *shapes: tuple[int, ...], error: type[Exception] = ValueError) -> tuple[int, ...]:
    """Return the shape that all of `shapes` broadcast to, or raise `error`."""
    result: tuple[int, ...] = ()
    for shape in shapes:
        if shape != result:
            pairs = [*itertools.zip_longest(result[::-1], shape[::-1], fillvalue=1)]
            if any(x != y and x != 1 and y != 1 for x, y in pairs):
                raise error(f"{op}: shapes {' and '.join(map(str, shapes))} could not be broadcast together")
            result = tuple([y if x == 1 else x for x, y in reversed(pairs)])
    return result


def check_broadcast(op: str, name: str, shape: tuple[int, ...], target: tuple[int, ...]) -> None:
    """Raise unless the argument `name`, of `shape`, broadcasts to `target`."""
    with contextlib.suppress(ValueError):
        if broadcast_shapes(op, shape, target) == target:
            return
    raise ValueError(f"{op}: {name} has shape {shape}, which does not broadcast to {target}")


@contextlib.contextmanager
def errors_named(op: str) -> Iterator[None]:
    """Prefix the errors raised in a `with` block with `op`, for a composite that calls an op of another name."""
    try:
        yield
    except np.exceptions.AxisError as error:
        raise np.exceptions.AxisError(error.axis, error.ndim, op) from None  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        if type(error) in (TypeError, ValueError) and not str(error).startswith(op):
            error.args = (f"{op}: {error}",)
        raise


def aten_dims(dim: Any) -> Any:
    """Return ATen's list of dimensions as NumPy's `axis`. An empty one means all, and a scalar takes a single one."""
    return (dim[0] if len(dim) == 1 else tuple(dim) or None) if isinstance(dim, list | tuple) else dim


def either(op: str, default: Any, **overloads: Any) -> Any:
    """Return the value of a parameter that has several names, such as `dim` and `axis`. None means not given."""
    given = [value for value in overloads.values() if value is not None]
    if len(given) > 1:
        raise TypeError(f"{op}: give {' or '.join(overloads)}, not both")
    return given[0] if given else default


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warn at the line that called the engine, at each run of the plan if one is being recorded."""
    if planning.is_recording():
        planning.call(warn, message, category)
        return
    substitution.leave_warning_to_numpy()
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("engine._"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def refuse(message: str, error: type[Exception] = ValueError) -> None:
    """Raise `error(message)`. Give this function to `planning.call_if` to raise when a kernel reports a fault."""
    raise error(message)


def need_values(op: str, *arrays: Any) -> None:
    """Raise if any of `arrays` is a meta array, for an op whose result's size depends on values."""
    if any(isinstance(each, MetaArray) for each in arrays):
        raise ValueError(f"{op}: the size of the result depends on values, which a meta array lacks")


def casting(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name}: casting must be a str, not {value.__class__.__name__}")
    return choice(name, "casting", value, CASTINGS)


def order(name: str, value: Any) -> int:
    """Return the character code of the memory order "K", "A", "C" or "F", and raise for anything else."""
    if value is None:
        return ord("K")
    if not isinstance(value, str):
        raise TypeError(f"{name}: order must be a str, not {value.__class__.__name__}")
    if value.upper() not in ("K", "A", "C", "F"):
        raise ValueError(f"{name}: order must be 'K', 'A', 'C' or 'F', not {value!r}")
    return ord(value.upper())


def check_device(name: str, device: Any) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f"{name}: the only device is 'cpu', not {device!r}")


def outputs(spec: OpSpec, out: Any) -> tuple[Any, ...]:
    """Return the argument `out` as a tuple with an array or None for each of the op's outputs."""
    if out is None:
        return (None,) * spec.nout
    if type(out) is not tuple:
        if spec.nout > 1:
            raise TypeError(f"{spec.short_name}: out must be a tuple of {spec.nout} arrays")
        return (out,)
    if len(out) != spec.nout:
        raise ValueError(f"{spec.short_name}: out must have {spec.nout} entries, one per output, not {len(out)}")
    return out


def as_dtype(value: Any) -> np.dtype[Any]:
    """Return `value` as a dtype. Unlike `np.dtype`, this understands a class such as `np.dtypes.Float32DType`."""
    is_class = type(value) is type(np.dtype)
    return np.dtype(value.type if is_class else value)


def _dtype(name: str, value: Any) -> np.dtype[Any] | None:
    if value is None:
        return None
    dtype = as_dtype(value)
    if not dtype.isnative:
        raise TypeError(f"{name}: dtype selects a kind of number, not a byte order as in {dtype}")
    return dtype


def fixed_dtypes(spec: OpSpec, dtype: Any, signature: Any) -> tuple[np.dtype[Any] | None, ...]:
    """Return the dtypes that `dtype=` or `signature=` demand of the loop, inputs first, with None for a free one."""
    name = spec.short_name
    if signature is None:
        return (None,) * spec.nin + (_dtype(name, dtype),) * spec.nout
    if dtype is not None:
        raise TypeError(f"{name}: give dtype or signature, not both")
    signature = signature.decode() if isinstance(signature, bytes) else signature
    if isinstance(signature, str | tuple) and len(signature) == 1:
        raise TypeError(f"{name}: a signature of one type is ambiguous; give dtype, or a type for each operand")
    if isinstance(signature, str):
        is_formed = re.fullmatch(rf"[\w?]{{{spec.nin}}}->[\w?]+", signature)
        signature = tuple(signature.replace("->", "")) if is_formed else ()
    if type(signature) is not tuple:
        raise TypeError(f"{name}: signature must be a tuple or a str, not {signature.__class__.__name__}")
    if len(signature) != spec.nin + spec.nout:
        raise ValueError(f"{name}: signature must name {spec.nin} inputs and {spec.nout} outputs")
    return tuple(_dtype(name, value) for value in signature)
