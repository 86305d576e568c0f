from collections.abc import Iterable
from typing import Any

import numpy as np

def kernel(module: str, symbol: str) -> int: ...
def run(
    name: str,
    kernel: int,
    items: int,
    grain: int,
    arrays: Iterable[np.ndarray | None],
    parameters: Any = None,
    *,
    scratch: int = 0,
    errstate: bool = False,
    hold: Any = None,
) -> Any: ...
