from typing import Any

import numpy as np

def address(descr: np.dtype[Any], stable: bool = False) -> int: ...
