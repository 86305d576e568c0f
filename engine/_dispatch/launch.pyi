from collections.abc import Iterable

import numpy as np

def kernel(family: str, symbol: str) -> int: ...
def run(
    name: str,
    kernel: int,
    items: int,
    grain: int,
    arrays: Iterable[np.ndarray | None],
    integers: Iterable[int] = (),
    reals: Iterable[float] = (),
    *,
    scratch: int = 0,
    errstate: bool = False,
) -> int: ...
