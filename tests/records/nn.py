"""The neural-network ops take several arrays of related shapes, so tests/ops/nn/test_nn.py has generic tests of its own.

An op counts as tested if one of the cases there calls it.
"""

import numpy as np

from tests.nn import layers, spatial

TESTED_APART = {
    call.op._spec.name
    for make in spatial.MAKERS + layers.MAKERS
    for turn in (1, 2, 3)
    for call in make(np.random.default_rng(turn), turn).calls(np.random.default_rng(0))
}
