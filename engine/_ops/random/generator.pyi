from typing import Any

import numpy as np

class FastGenerator(np.random.Generator): ...

def fast_rng(seed: Any = None) -> np.random.Generator: ...
