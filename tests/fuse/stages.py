"""Stages made straight from formulas, with a chosen generator, and beside them the eager calls' results."""

import contextlib
from unittest import mock

import numpy as np

import engine
from engine._core import registry
from engine._fuse.codegen import kernels
from engine._fuse.codegen.selection import Avx2, Avx512
from engine._fuse.interpreter import Call
from engine._fuse.ir import Kind
from engine._fuse.lowering import Stage
from tests.samples import BOOL, COMPLEX, INTEGERS, WIDE_FLOATS, edge_values, random_values

GENERATED = BOOL + INTEGERS + WIDE_FLOATS
WITH_COMPLEX = COMPLEX * 3 + WIDE_FLOATS + BOOL + INTEGERS[::3]
TARGETS = {None: [], Avx2: [Avx2], Avx512: [Avx2, Avx512]}[kernels.target()]
UNARY = """negative absolute fabs sqrt square reciprocal aten.reciprocal sign signbit isnan isinf isfinite isposinf
    isneginf logical_not invert rint floor ceil trunc deg2rad rad2deg radians degrees positive conjugate
    aten.relu""".split()  # noqa: SIM905
BINARY = """add subtract multiply divide copysign equal not_equal less less_equal greater greater_equal logical_and
    logical_or logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift maximum minimum fmax
    fmin""".split()  # noqa: SIM905
OTHERS = ["where", "clip", "_add", "_subtract", "addcmul", "addcdiv", "_nan_to_num"]
COMPLEX_OPS = ["add", "subtract", "negative", "conjugate", "positive", "where", "__multiply", "__square"]
# Of two NaNs a sum or a product keeps the first, and the compiler of an eager loop is free to swap them.
COMMUTED = ["add", "multiply", "__multiply", "__square", "_add", "_subtract", "addcmul", "addcdiv"]
CALLED = ["exp", "hypot", "floor_divide", "modf"]


@contextlib.contextmanager
def generating(target):
    """Make stages for this target, or interpreted ones for None."""
    with mock.patch.object(kernels, "target", lambda: target):
        yield


def with_errors(function, *args, **kwargs):
    """Return a call's result, and the floating-point errors that it reports."""
    seen = set()
    with np.errstate(all="call", call=lambda kind, _: seen.add(kind)):
        return function(*args, **kwargs), seen


class Term(np.lib.mixins.NDArrayOperatorsMixin):
    """A node of a stage, with the value of the eager call."""

    def __init__(self, trace, value, kind, call=None, inputs=(), port=0, errstate=()):
        self.trace, self.value, self.kind, self.call = trace, value, kind, call
        self.inputs, self.port, self.errstate = inputs, port, errstate
        self.is_weak = type(value) in (int, float, complex)
        self.dtype = type(value) if self.is_weak else value.dtype

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __array_ufunc__(self, ufunc, method, *inputs):
        return self.trace.apply(ufunc.__name__, *inputs)


class Trace:
    def __init__(self):
        self.nodes, self.errors = [], set()

    def argument(self, value):
        return Term(self, value, Kind.ARGUMENT)

    def apply(self, name, *inputs, dtype=None, ignored=()):
        """Call an op. A Python scalar among the inputs is embedded."""
        inputs = tuple(x if isinstance(x, Term) else Term(self, x, Kind.CONSTANT) for x in inputs)
        op, values = registry.lookup(name), [x.value for x in inputs]
        keywords = {} if dtype is None else {"dtype": dtype, "casting": "unsafe"}
        call = Call(op, values, dtype, None, keywords.get("casting"))
        if call.dtypes is None:
            raise TypeError("no kernel")
        results, errors = with_errors(op, *values, **keywords)
        self.errors |= {error for error in errors if not error.startswith(ignored)}
        errstate = tuple((each, "ignore") for each in ignored)
        for port, value in enumerate(results if op.nout > 1 else [results]):
            self.nodes.append(Term(self, value, Kind.ELEMENTWISE, call, inputs, port, errstate))
        return self.nodes[-1]

    def stage(self, outputs, target):
        with generating(target):
            return Stage("stage", self.nodes, list(outputs))


def launchers(stage):
    """Return the generated loops of a stage. The length of each is its number of variants."""
    return [row[0] for row in stage._program.instructions if row[-1]]


def run(stage, place=lambda array: array, out=None):
    """Return the results of a stage as a tuple, and its errors. `place` copies each array among its inputs."""
    inputs = [place(x.value) if isinstance(x.value, np.ndarray) else x.value for x in stage.inputs]
    results, errors = with_errors(stage.op, *inputs, out=out)
    return results if stage.op.nout > 1 else (results,), errors


def assert_bits(got, want, note=""):
    for ours, theirs in zip(got, want, strict=True):
        theirs = np.broadcast_to(theirs, np.shape(ours))
        assert ours.dtype == theirs.dtype, note
        if ours.tobytes() != theirs.tobytes():
            bits = f"u{min(ours.itemsize, 8)}"
            np.testing.assert_array_equal(ours.ravel().view(bits), theirs.ravel().view(bits), str(note))


def hard_values(dtype):
    """Return edge values, with signalling NaNs and the bounds of the integers among those of floats."""
    if dtype in COMPLEX:
        parts = hard_values(np.finfo(dtype).dtype)
        parts = parts[[0, 1, 4, 7, 16, 18, 20, 21, 22, 23, 24, 25]]  # with the least, the greatest and both NaNs
        return np.stack(np.meshgrid(parts, parts), -1).view(dtype).ravel()
    if dtype not in WIDE_FLOATS:
        return edge_values(dtype)
    signalling = (np.array([np.inf, -np.inf], dtype).view(f"u{dtype.itemsize}") + 5).view(dtype)
    bounds = [sign * (2.0**bits + step) for bits in (7, 8, 16, 31, 32, 63, 64) for sign in (1, -1) for step in (0, -1)]
    return np.concatenate([edge_values(dtype), signalling, np.array(bounds, dtype)])


def random_trace(rng, shape, length, dtypes=GENERATED, arguments=4):
    """Return a trace of random calls on arrays, rows, columns and scalars, and some of its nodes of the full shape."""
    trace, terms = Trace(), []

    def pick(items):
        return items[rng.integers(len(items))]

    shapes = [shape] * 3 + [shape[-1:], (*shape[:-1], 1), (1,)]
    for number in range(arguments):
        dtype, own = pick(dtypes), pick(shapes) if number else shape
        values = random_values(rng, dtype, own)
        if rng.random() < 0.4:
            values[np.unravel_index(rng.integers(values.size, size=3), own)] = rng.choice(hard_values(dtype), 3)
        terms.append(trace.argument(values))
    scalars = [trace.argument(3), 2, trace.argument(-1.5), 0.5, 4.0, -1][: 6 if WIDE_FLOATS[0] in dtypes else 2]
    has_complex = COMPLEX[0] in dtypes
    scalars += [0.5 - 2j, trace.argument(1.5j)] * has_complex
    trace.apply("_astype", terms[0], dtype=terms[0].dtype)
    while len(trace.nodes) < length:
        name = pick([*UNARY, *BINARY * 2, *OTHERS * 2, *CALLED, "power", *["_astype", "add", "multiply"] * 8])
        if has_complex and rng.random() < 0.7:
            name = pick(COMPLEX_OPS)
        inputs = [pick(terms + trace.nodes) for _ in range(registry.lookup(name).nin)]
        if len(inputs) > 1 and (name == "power" or rng.random() < 0.3):
            inputs[-1] = pick(scalars)
        ignored = ("divide", "invalid") if rng.random() < 0.03 else ()
        if name == "where" and has_complex:
            inputs[0] = trace.apply("not_equal", pick(terms), pick(terms))
        with contextlib.suppress(TypeError, ValueError, OverflowError, np.exceptions.ComplexWarning):
            trace.apply(name, *inputs, dtype=pick(dtypes) if name == "_astype" else None, ignored=ignored)
    whole = [node for node in trace.nodes if np.shape(node.value) == shape]
    return trace, list(dict.fromkeys([whole[-1], *(pick(whole) for _ in range(rng.integers(6)))]))


def _with_one_nan(x):
    if x.dtype.kind == "c":
        return np.stack([_with_one_nan(x.real), _with_one_nan(x.imag)], -1).view(x.dtype)[..., 0]
    return np.where(np.isnan(x), np.nan, x) if x.dtype.kind == "f" else x


def assert_like_eager(trace, outputs, target, place=lambda array: array):
    stage = trace.stage(outputs, target)
    with engine.threads(2):
        results, errors = run(stage, place)
    note = (target, [x.dtype for x in stage.inputs], [node.call.op for node in trace.nodes[:3]])
    wanted = [node.value for node in outputs]
    if any(node.call.op._spec.name in COMMUTED for node in trace.nodes):
        results, wanted = [*map(_with_one_nan, results)], [*map(_with_one_nan, wanted)]
    assert_bits(results, wanted, note)
    assert errors == trace.errors, note
    return stage
