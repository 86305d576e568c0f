"""A call of an op as a value, which tests can copy, convert and run. It is the one form of sample."""

import copy
import functools
from typing import NamedTuple

import numpy as np

from engine._core import registry
from engine._core.schema import GATHERED
from tests.checks import as_tuple


@functools.cache
def find_op(name):
    """Return an op such as "special.erf", or a method such as "add.reduce"."""
    owner, _, method = name.rpartition(".")
    return registry.get(name) or getattr(registry.lookup(owner), method)


def each_array(value, change):
    """Return `value` with every ndarray in it, or in its tuples, lists and dicts, replaced by `change(array)`."""
    kind = type(value)
    if kind is np.ndarray:
        return change(value)
    if kind is tuple or kind is list:
        return kind([item if type(item) is int else each_array(item, change) for item in value])
    return {key: each_array(item, change) for key, item in value.items()} if kind is dict else value


def arrays_in(value):
    found = []
    each_array(value, found.append)
    return found


def is_inexact(array):
    return array.dtype.kind not in "iub"  # bfloat16 has no kind of its own


def results_of(function, args, kwargs):
    """Return the results as a tuple, with sparse ones made dense. For `copyto` and `at`, return what they fill."""
    result = function(*args, **kwargs)
    results = as_tuple(args[0] if result is None else np.bool_(result) if type(result) is bool else result)
    if results and type(results[-1]) is list:  # the edges of histogramdd
        return (*results[:-1], *results[-1])
    if any(hasattr(x, "toarray") for x in results):
        return tuple(x.toarray() if hasattr(x, "toarray") else x for x in results)
    return results


class Derivative(NamedTuple):
    """Says that a call carries `gradient`, of the first result of `forward`, back to the arguments at `positions`."""

    forward: "Call"
    gradient: np.ndarray
    positions: tuple[int, ...]


class Call:
    # What is known of the results. A call that is made from this one does not inherit it.
    expected = None  # the first results, if the record's reference does not give them
    derivative = None
    is_extra = False  # only the tests of values run it, since other calls of the op show the same to the rest

    def __init__(self, name, /, *args, **kwargs):
        self.name, self.args, self.kwargs = name, args, kwargs

    def __repr__(self):
        shown = self.map(lambda array: f"{array.dtype}{list(array.shape)}")
        return f"{self.name}{shown.args} {shown.kwargs}"

    @property
    def op(self):
        return find_op(self.name)

    @property
    def arrays(self):
        return arrays_in((self.args, self.kwargs))

    def by_name(self):
        """Return the given arguments by the names of their parameters."""
        parameters, args = self.op._overload.parameters, self.args
        for at in (at for at, each in enumerate(parameters) if each.kind == GATHERED):
            args = (*args[:at], args[at:])
        return dict(zip([each.name for each in parameters], args, strict=False)) | self.kwargs

    def map(self, function, floats_only=False):
        """Return the call with `function(array)` in place of each array, and with copies of its generators."""
        change = (lambda x: function(x) if is_inexact(x) else x) if floats_only else function
        made = Call(self.name, *each_array(self.args, change))
        for key, value in self.kwargs.items():
            made.kwargs[key] = copy.deepcopy(value) if type(value) is np.random.Generator else each_array(value, change)
        return made

    def copy(self):
        return self.map(np.copy)

    def with_keywords(self, **more):
        return Call(self.name, *self.args, **self.kwargs | more)

    def with_argument(self, position, value):
        return Call(self.name, *self.args[:position], value, *self.args[position + 1 :], **self.kwargs)

    def with_out(self, outs):
        return self.with_keywords(out=tuple(outs) if len(outs) > 1 else outs[0])

    def run(self, **more):
        return results_of(self.op, self.args, self.kwargs | more)

    def __call__(self, **more):
        """Run on copies, as a few ops update their arguments."""
        return self.copy().run(**more)

    def overloads(self):
        """Return the call as one of each other overload of its op that takes these arguments, in-place ones aside."""
        return self._through(inplace=False)

    def in_place(self, results):
        """Return the call as one of each in-place overload, with a new first argument of the result's shape."""
        first, result = self.args[0] if self.args else None, results[0]
        if type(first) is not np.ndarray or not (calls := self._through(inplace=True)):
            return []
        try:
            first = np.broadcast_to(first, result.shape)
        except ValueError:
            return []
        fits = np.can_cast(result.dtype, first.dtype, "same_kind")
        return [call.with_argument(0, np.array(first)) for call in calls if fits]

    def _through(self, inplace):
        if hasattr(self.op, "__self__"):
            return []
        others = [find_op(names[0]) for names, _, writes in self.op._spec.overloads if writes == inplace]
        names = [op._overload.names[0] for op in others if op is not self.op and self._fits(op._overload.parameters)]
        return [Call(name, *self.args, **self.kwargs) for name in names]

    def _fits(self, parameters):
        positional, rest = parameters[: len(self.args)], parameters[len(self.args) :]
        return (
            sum(each.takes_position and each.name != "out" for each in positional) == len(self.args)
            and self.kwargs.keys() <= {each.name for each in rest}
            and all(each.name in self.kwargs for each in rest if each.is_required)
        )
