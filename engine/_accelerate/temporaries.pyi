from collections.abc import Callable

import numpy as np

class Reuse:
    def __init__(self, ufunc: np.ufunc, is_reflected: bool) -> None: ...
    def learn(self, by_expression: Callable[[], object], by_function: Callable[[], object]) -> None: ...
