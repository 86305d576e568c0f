import inspect
from typing import Any

from engine._core.schema import OpSpec, Overload

raise_needs_values: bool

class StructuredOp:
    __name__: str
    __qualname__: str
    _spec: OpSpec
    _overload: Overload
    def __init__(
        self, spec: OpSpec, overload: Overload, functional: StructuredOp | None, call_foreign: Any = ...
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def _bind(self, *args: Any, **kwargs: Any) -> dict[str, Any]: ...
    def _run_python(self, *args: Any, **kwargs: Any) -> Any: ...
    @property
    def __signature__(self) -> inspect.Signature: ...
