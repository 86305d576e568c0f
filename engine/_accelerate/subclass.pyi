from collections.abc import Callable
from typing import Any

import numpy as np

from engine._accelerate.route import Route
from engine._accelerate.temporaries import Reuse
from engine._generated.tensor_methods import TensorMethods

class TensorBase(TensorMethods): ...

def call_op(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
def method(route: Route, function: Any) -> Callable[..., Any]: ...
def unary_operator(ufunc: np.ufunc) -> Callable[..., Any]: ...
def operator(
    ufunc: np.ufunc, inherited: Any, function: Any, reflected: bool, in_place: bool, reuse: Reuse | None
) -> Callable[..., Any]: ...
