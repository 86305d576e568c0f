"""Checks and normalises the keywords of an elementwise call."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._spec import OpSpec

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def casting(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name}: casting must be a str, not {type(value).__name__}")
    if value not in _CASTINGS:
        raise ValueError(f"{name}: casting must be one of {', '.join(map(repr, _CASTINGS))}, not {value!r}")
    return str(value)


def order(name: str, value: Any) -> int:
    """The code of "K", "A", "C" or "F"."""
    if value is None:
        return ord("K")
    if not isinstance(value, str):
        raise TypeError(f"{name}: order must be a str, not {type(value).__name__}")
    if value.upper() not in ("K", "A", "C", "F"):
        raise ValueError(f"{name}: order must be 'K', 'A', 'C' or 'F', not {value!r}")
    return ord(value.upper())


def check_device(name: str, device: Any) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f"{name}: the only device is 'cpu', not {device!r}")


def outputs(spec: OpSpec, out: Any) -> tuple[Any, ...]:
    """`out=` as a tuple with an array or None for each output."""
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
    """`np.dtype` would take a class such as np.dtypes.Float32DType for the object dtype."""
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
    """The dtypes that `dtype=` or `signature=` demand of the loop, inputs first, with None for a free one."""
    name = spec.short_name
    if signature is None:
        return (None,) * spec.nin + (_dtype(name, dtype),) * spec.nout
    if dtype is not None:
        raise TypeError(f"{name}: give dtype or signature, not both")
    if isinstance(signature, str):
        signature = tuple(signature.replace("->", "", 1)) if signature[spec.nin :].startswith("->") else ()
    if type(signature) is not tuple:
        raise TypeError(f"{name}: signature must be a tuple or a str, not {type(signature).__name__}")
    if len(signature) != spec.nin + spec.nout:
        raise ValueError(f"{name}: signature must name {spec.nin} inputs and {spec.nout} outputs")
    return tuple(_dtype(name, value) for value in signature)
