from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine._core import registry
from tests.checks import as_tuple


class Call:
    def __init__(self, name, /, *args, **kwargs):
        self.name, self.args, self.kwargs = name, args, kwargs

    def __repr__(self):
        shown = self.map(lambda array: f"{array.dtype}{list(array.shape)}")
        return f"{self.name}{shown.args} {shown.kwargs}"

    @property
    def op(self):
        return registry.lookup(self.name)

    def map(self, function, floats_only=False):
        def change(value):
            is_chosen = isinstance(value, np.ndarray) and (value.dtype.kind not in "iub" or not floats_only)
            return function(value) if is_chosen else value

        return Call(self.name, *map(change, self.args), **{key: change(value) for key, value in self.kwargs.items()})

    def run(self, **more):
        return as_tuple(self.op(*self.args, **self.kwargs, **more))

    def __call__(self, **more):
        """On copies, as a few ops update their arguments."""
        return self.map(np.copy).run(**more)


@dataclass
class Case:
    """A call on float64 data, and what it must give."""

    call: Call
    expected: np.ndarray | tuple
    # Calls whose first result is the same.
    overloads: Sequence[Call] = ()
    # Given a gradient of the first result, each makes a call that returns the gradients of the arguments `inputs`.
    backwards: Sequence[Callable] = ()
    inputs: Sequence[int] = (0,)

    def calls(self, rng):
        gradient = np.asarray(rng.normal(size=np.shape(as_tuple(self.expected)[0])))
        return [self.call, *self.overloads, *(backward(gradient) for backward in self.backwards)]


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
