import numpy as np
import pytest


def channels_last(array, axis=1):
    return np.moveaxis(np.moveaxis(array, axis, -1).copy(), -1, axis) if array.ndim > 2 else array.copy()


both_layouts = pytest.mark.parametrize("layout", [np.array, channels_last], ids=["channels first", "channels last"])
