"""Arrays that the engine does not sort or gather itself."""

import numpy as np

import engine


def test_masks_fields_and_strings_go_to_numpy():
    masked = np.ma.array([3.0, 1.0, 2.0], mask=[False, True, False])
    assert engine.sort(masked).mask.tolist() == [False, False, True]
    assert engine.take(masked, [1]).mask.tolist() == [True]
    assert engine.argsort(np.array([(2, 1), (1, 2)], "i4,i4"), order="f1").tolist() == [0, 1]
    assert engine.concatenate((["b"], ["aa"])).tolist() == ["b", "aa"]
