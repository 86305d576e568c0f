"""The dtypes, dtype groups and presets that ops.yaml may name."""

from __future__ import annotations

from typing import NamedTuple

# In the order in which promotion tries loops.
ITEMSIZES = {
    "bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "int32": 4, "uint32": 4, "int64": 8, "uint64": 8,
    "float8_e5m2": 1, "float8_e4m3fn": 1, "bfloat16": 2, "float16": 2, "float32": 4, "float64": 8,
    "complex32": 4, "complex64": 8, "complex128": 16,
}  # fmt: skip

_SIGNED = ["int8", "int16", "int32", "int64"]
_UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
_FLOATS = ["bfloat16", "float16", "float32", "float64"]
GROUPS = {
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "integer": _SIGNED + _UNSIGNED,
    "float": _FLOATS,
    "number": _SIGNED + _UNSIGNED + _FLOATS,
    "complex": ["complex64", "complex128"],
}

# Reduced floats add no loops: the iterator's buffers convert them for the loop of this dtype.
COMPUTED_AS = {"bfloat16": "float32", "float16": "float32", "complex32": "complex64"}
REAL_PART = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
COMPLEX_OF = {part: whole for whole, part in REAL_PART.items()}


class Preset(NamedTuple):
    """What the `meta` of an elementwise entry stands for."""

    signature: str
    types: str
    promotion: str
    dtypes: tuple[str, ...]  # what TensorIteratorBase accepts under the preset's name


_ALL, _INEXACT = ("bool", "number", "complex"), ("float", "complex")
PRESETS = {
    "unary": Preset("(x, /)", "T -> T", "safe", _ALL),
    "unary_float": Preset("(x, /)", "T -> T", "safe", _INEXACT),
    "binary": Preset("(x1, x2, /)", "T, T -> T", "common", _ALL),
    "binary_float": Preset("(x1, x2, /)", "T, T -> T", "safe", _INEXACT),
    "predicate": Preset("(x, /)", "T -> bool", "safe", _ALL),
    "comparison": Preset("(x1, x2, /)", "T, T -> bool", "comparison", _ALL),
    "ternary": Preset("(x1, x2, x3, /)", "T, T, T -> T", "common", _ALL),
}
PROMOTIONS = ("safe", "common", "floating", "comparison", "logical", "select", "bounds", "cast")
ERRSTATES = ("exact", "silent", "derived", "pole", "decaying")

# Bytes of the widest operand that make a thread's wake-up worthwhile; asv_bench/benchmarks/threads.py measures them.
GRAIN_BYTES = {"cheap": 1 << 17, "moderate": 1 << 15, "heavy": 1 << 13}
