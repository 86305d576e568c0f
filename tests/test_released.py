"""What was stored with version 0.1 still opens. The file is never written again."""

import pickle
from pathlib import Path

import numpy as np

import engine


def test_released_pickles_open_whole():
    stored = pickle.loads(Path(__file__).with_name("released.pickle").read_bytes())
    ops = [engine.add, engine.add_, engine.special.expit, engine.aten.var, engine.linalg.solve, engine.nn.relu]
    assert stored["ops"] == ops
    assert stored["fused"](np.array([3.0]), 4.0) == 5
    assert type(stored["tensor"]) is engine.Tensor and stored["tensor"].tolist() == [3, 1, 2]
    assert (stored["topk"].values.tolist(), stored["topk"].indices.tolist()) == ([3, 2], [0, 2])
    assert (stored["aminmax"].min, stored["aminmax"].max) == (1, 3)
    assert (stored["slogdet"].sign, stored["slogdet"].logabsdet) == (1, 0)
    assert type(stored["error"]) is engine.FuseError and stored["error"].args == ("why",)
