from typing import Any, Generic, NamedTuple

from typing_extensions import TypeVar

_A = TypeVar("_A", default=Any)

class ValuesAndIndices(NamedTuple, Generic[_A]):
    values: _A
    indices: _A

class Bounds(NamedTuple, Generic[_A]):
    min: _A
    max: _A
