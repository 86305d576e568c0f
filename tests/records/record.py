"""The record of an op: its samples, its reference, its tolerances, its invalid calls and its known failures."""

import functools
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tests.calls import Call, find_op
from tests.checks import assert_same
from tests.matrices import dense
from tests.samples import COMPLEX, FLOATS, WIDE_FLOATS, operands


class Invalid(NamedTuple):
    """A call that must be refused. A plain tuple of the first three fields will do."""

    exception: type
    args: tuple
    kwargs: dict
    by_values: bool = False  # the fault lies in an array's values, so a meta call cannot see it
    is_named: bool = True  # the message names the op, unless it is NumPy's


def within(epsilons=0, error=0, floor=0):
    """Return an assertion that allows `error` plus so many epsilons, times the largest value or `floor`.

    Sums cancel, so a small value is no more accurate than the large ones. Integers must be equal.
    """

    def check(got, want):
        for ours, theirs in zip(map(np.asarray, got), map(np.asarray, want), strict=True):
            assert ours.shape == theirs.shape
            if ours.dtype.kind in "biu":
                assert np.array_equal(ours, theirs)
                continue
            limit = error + (epsilons and epsilons * float(np.finfo(ours.dtype).eps))
            ours, theirs = (x.astype(complex if x.dtype.kind == "c" else float) for x in (ours, theirs))
            assert abs(ours - theirs).max(initial=0) <= limit * abs(theirs).max(initial=floor)

    return check


def each_within(error):
    """Return an assertion that allows each value a relative `error`, and no other shape or dtype."""

    def check(got, want):
        for ours, theirs in zip(got, want, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=error, strict=True)

    return check


class Agreement(NamedTuple):
    """How close an op's results must be to others. Each field is an assertion on two tuples of results."""

    reference: Callable | None = None  # None goes by the record's `ulps`
    layouts: Callable = assert_same  # to the results for the same values in another layout
    out: Callable = assert_same  # to those without `out=`
    torch: Callable = each_within(1e-13)


@dataclass(frozen=True, eq=False)
class Record:
    """What the generic tests know of an op. An op has several records where its dtypes or options differ in that."""

    name: str  # of an op, or of a method such as "add.reduce"
    dtypes: Sequence[np.dtype]
    # The oracle; NumPy's function of that name by default.
    reference: Callable | None = None
    # 0 demands the reference's very values. Otherwise it runs in a wider dtype, and this is the error allowed.
    ulps: float = 0
    complex_ulps: float | None = None  # if it differs
    agreement: Agreement = field(default_factory=Agreement)
    # Maps results that are not unique, such as eigenvectors, to ones that another library's can be compared with.
    canonical: Callable = tuple

    # Makes a list of Calls from `rng` and a dtype; see `given`. Without it, the op is elementwise, and its one call
    # has every combination of edge values, and random values.
    sample: Callable | None = None
    # Like `sample`, with enough work to be shared among threads.
    large: Callable | None = None
    # Each sample is called with each of these keywords.
    options: Sequence[dict] = ({},)
    invalid: Sequence[tuple] = ()  # see Invalid
    # The tests that are known to fail, by their names less "test_", with the reasons. They must then fail.
    known: Mapping[str, str] = field(default_factory=dict)

    # For an elementwise op: the dtypes of its arguments, given the dtype under test; all the same by default.
    inputs: Callable | None = None
    # Maps its sampled arrays into the domain on which the reference is right.
    domain: Callable | None = None
    # Whether infinities and NaN among complex arguments are compared; C99 leaves them open for arithmetic.
    complex_edges: bool = True
    zero_signs: bool = True
    # Whether the reference's floating-point errors are the op's.
    reference_flags: bool = True

    # Whether `out` may have any dtype, as in NumPy's reductions.
    casts_unsafely: bool = False
    # Whether the samples stand for another op, as `where(condition)` does for `nonzero`, and take no `out`.
    stands_for: str = ""
    # Whether the op is a layer, which as in PyTorch reports no floating-point error, and rounds a narrow float once.
    is_layer: bool = False
    # The parameters of a layer whose values have a range.
    bounded: Sequence[str] = ()

    def __str__(self):
        return self.name

    @property
    def op(self):
        return find_op(self.name)

    @property
    def tags(self):
        return find_op(self.stands_for or self.name)._spec.tags

    @property
    def takes_out(self):
        names = {each.name for each in self.op._overload.parameters}
        return bool({"out", "keywords"} & names) and not self.stands_for

    @property
    def twin(self):
        """Return NumPy's function of the same name, or None. Draws are left out, as they take other arguments."""
        found = functools.reduce(lambda module, part: getattr(module, part, None), self.name.split("."), np)
        return None if "random" in self.tags else found

    @property
    def oracle(self):
        return self.reference or self.twin

    def arguments(self, rng, dtype):
        """Return new arrays for an elementwise op."""
        dtypes = self.inputs(dtype) if self.inputs else [dtype] * getattr(self.op, "nin", 1)
        arrays = operands(rng, [np.dtype(each) for each in dtypes], self.complex_edges or dtype not in COMPLEX)
        with np.errstate(all="ignore"):
            return list(self.domain(*arrays)) if self.domain else arrays

    def draw(self, rng, dtype, sample=None):
        """Return new Calls."""
        sample = sample or self.sample
        calls = sample(rng, dtype) if sample else [Call(self.name, *self.arguments(rng, dtype))]
        for call in calls:
            call.name = call.name or self.name
        return [call.with_keywords(**options) if options else call for call in calls for options in self.options]

    @functools.cached_property
    def _drawn(self):
        return {}

    def calls(self, dtypes=None, extras=False):
        """Return the samples of some or all dtypes. All tests share them, so none may change their arrays."""
        dtypes = self.dtypes if dtypes is None else dtypes
        for dtype in set(dtypes) - self._drawn.keys():
            self._drawn[dtype] = self.draw(np.random.default_rng(zlib.crc32(f"{self} {dtype}".encode())), dtype)
        return [call for dtype in dtypes for call in self._drawn[dtype] if extras or not call.is_extra]

    def few_calls(self):
        """Return the samples of the first dtype, the last and the wide floats, for checks that dtypes hardly affect."""
        return self.calls([x for x in self.dtypes if x in (self.dtypes[0], self.dtypes[-1], *WIDE_FLOATS)])

    def fewest_calls(self):
        """Return the samples of the last dtype, and one each of the first dtype and of float32."""
        others = {self.dtypes[0], np.dtype("f4")} & {*self.dtypes[:-1]}
        return [self.calls([x])[0] for x in self.dtypes if x in others] + self.calls(self.dtypes[-1:])

    def short_calls(self, calls):
        """Return copies of samples, those of an elementwise op cut to a few random values."""
        return [call.copy() if self.sample else call.map(lambda x: x[-40:].copy()) for call in calls]

    def invalid_calls(self):
        return [(each, Call(self.name, *each.args, **each.kwargs)) for each in (Invalid(*x) for x in self.invalid)]

    def tolerance(self, dtype):
        if dtype in COMPLEX and self.complex_ulps is not None:
            return self.complex_ulps
        return self.ulps if dtype in FLOATS + COMPLEX else 0


class Drawn(NamedTuple):
    """Stands in `given` for the array that `make(rng, dtype)` returns."""

    make: Callable


def of(*shape):
    """Stand for an array of the dtype under test, with normal values or small integers."""
    return Drawn(lambda rng, dtype: dense(rng, shape, dtype))


def given(*args, **kwargs):
    """Return a record's `sample` for one call with these arguments, among which each Drawn stands for an array."""

    def sample(rng, dtype):
        def made(value):
            if isinstance(value, Drawn):
                return value.make(rng, dtype)
            return type(value)(map(made, value)) if type(value) in (list, tuple) else value

        return [Call("", *map(made, args), **{key: made(value) for key, value in kwargs.items()})]

    return sample


def by_name(table):
    """Return a table whose keys are lists of names, with a key for each name."""
    return {name: value for names, value in table.items() for name in names.split()}


def each_of(*samples):
    return lambda rng, dtype: [call for sample in samples for call in sample(rng, dtype)]


def widened(array):
    """In a dtype that has more digits, where the platform has one."""
    if not isinstance(array, np.ndarray) or array.dtype not in FLOATS + COMPLEX:
        return array
    if array.dtype in COMPLEX:
        return array.astype(np.clongdouble if array.dtype == np.complex128 else complex)
    return array.astype(np.longdouble if array.dtype == np.float64 else float)


def through_float32(function):
    """For reduced floats: computed in float32 and rounded once."""

    def reference(*arrays, **options):
        dtype = arrays[0].dtype
        if dtype not in FLOATS or dtype.itemsize > 2:
            return function(*arrays, **options)
        return function(*(array.astype(np.float32) for array in arrays), **options).astype(dtype)

    return reference
