from collections.abc import Callable
from typing import Any

from engine._core.schema import OpSpec

NO_KERNEL: str
FOREIGN_ARRAY: str
UNKNOWN_KEYWORD: str

def fallback_for(spec: OpSpec, reason: str) -> Callable[..., Any]: ...
def counts() -> dict[tuple[str, str], int]: ...
