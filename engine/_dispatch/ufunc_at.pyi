from typing import Any

import numpy as np

def scale_indices(name: str, offsets: Any, indices: Any, axis: int, length: int, stride: int) -> None: ...

class Update:
    value_dtypes: tuple[np.dtype[Any], ...]
    is_guarded: bool
    takes_strides: bool
    def __init__(self, table: Any, dtype: np.dtype[Any], values: Any = None) -> None: ...
    def apply(self, array: Any, offsets: Any, values: Any = None, by_parts: bool = False) -> None: ...
