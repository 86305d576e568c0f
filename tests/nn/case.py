from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tests.calls import Call, Derivative
from tests.checks import as_tuple


@dataclass
class Case:
    """A layer on float64 data: a call, what it must give, and the related calls of other ops."""

    call: Call
    expected: np.ndarray | tuple
    # Calls whose first result is the same.
    overloads: Sequence[Call] = ()
    # Given a gradient of the first result, each makes a call that returns the gradients of the arguments `inputs`.
    backwards: Sequence[Callable] = ()
    inputs: Sequence[int] = (0,)

    def calls(self, rng):
        """Return all the calls, each with what is known of its results."""
        self.call.expected = expected = as_tuple(self.expected)
        for call in self.overloads:
            call.expected = expected[:1]
        gradient = np.asarray(rng.normal(size=np.shape(expected[0])))
        backwards = [backward(gradient) for backward in self.backwards]
        for call in backwards:
            call.derivative = Derivative(self.call, gradient, tuple(self.inputs))
        return [self.call, *self.overloads, *backwards]


def ints(rng, low, high, count):
    """From low to high, both included."""
    return tuple(map(int, rng.integers(low, np.add(high, 1), count)))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def flip(rng):
    return pick(rng, False, True)


def image(rng, sizes, channels=None, batched=None):
    """Channel counts lie on both sides of a vector's length."""
    batch = ints(rng, 1, 3, 1) if batched or (batched is None and rng.random() < 0.8) else ()
    return rng.normal(size=(*batch, channels or pick(rng, 1, 2, 3, 9, 19), *sizes))


def some_sizes(rng, rank, least=1):
    return tuple(np.maximum(ints(rng, 1, (40, 13, 6)[rank - 1], rank), least).tolist())
