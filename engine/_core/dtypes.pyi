from typing import Any

import numpy as np

NAMES: dict[int, str]

def code(descr: np.dtype[Any]) -> int: ...
def has_casts(dtype: object) -> bool: ...
