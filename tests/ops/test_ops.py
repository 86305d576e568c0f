"""The tests that every op must pass, run over its record.

test_pointwise.py has more for elementwise ops, test_effects.py checks the schema, and test_repeated_calls.py the plans.
"""

import contextlib
import functools
import inspect
import pickle
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import engine
from codegen.schema import NAMESPACES
from engine._core import registry
from engine._core.arguments import NoKernel
from tests.calls import Call, is_inexact, results_of
from tests.checks import as_tuple, assert_close, assert_same, flags_of
from tests.matrices import oracle_on_one_thread  # noqa: F401
from tests.nn.layouts import channels_last
from tests.records import RECORDS, fft, linalg, over, random
from tests.records.record import widened, within
from tests.samples import BFLOAT16, LAYOUTS

SAMPLED = [record for record in RECORDS if record.sample]
LAYERS = [record for record in RECORDS if record.is_layer]
WITH_OUT = [record for record in RECORDS if record.takes_out]
pytestmark = pytest.mark.usefixtures("no_floating_point_errors")


@contextlib.contextmanager
def about(call):
    """Name the call in any failure."""
    try:
        yield
    except Exception as error:
        error.add_note(f"in {call}")
        raise


def test_every_op_has_a_record():
    recorded = {record.op._spec.name for record in RECORDS}
    assert not {registry.lookup(name)._spec.name for name in engine.ops()} - recorded
    methods = {record.op.__name__ for record in RECORDS if hasattr(record.op, "__self__")}
    assert methods == {"reduce", "accumulate", "reduceat", "outer", "at"}


def test_every_overload_takes_some_sample():
    reached = {
        other.op
        for record in RECORDS
        for call in record.short_calls(record.calls(record.dtypes[-1:]))
        for other in (call, *call.overloads(), *call.in_place(call()))
    }
    assert not [name for name in engine.ops() if registry.lookup(name) not in reached]


def test_every_known_failure_names_a_test():
    text = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert not [test for record in RECORDS for test in record.known if f"def test_{test}(" not in text]


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_ops_describe_themselves_and_pickle_by_name(namespace):
    module = getattr(engine, namespace) if namespace else engine
    for name, op in registry.namespace(namespace).items():
        assert getattr(module, name) is op
        twin = getattr(np, op.__name__, None)
        is_numpy_s = op == twin and twin.__name__ == op.__name__
        head = twin.__doc__.partition("\n")[0] if is_numpy_s else f"{op.__name__}{inspect.signature(op)}"
        assert op.__doc__.startswith(f"{head}\n") and op._spec.summary in op.__doc__
        assert pickle.loads(pickle.dumps(op)) is op
        assert b"engine._" not in pickle.dumps(op)


# ---- Values


def normalised(array):
    """Return bools as the bytes 0 and 1, since NumPy itself is not always right about others."""
    return array.view(np.uint8) != 0 if array.dtype == bool else array.copy()


def assert_matches_reference(record, dtype, call):
    got, plain = call(), call.map(normalised)
    inputs = () if record.sample else call.args
    if call.expected is not None:
        record.agreement.reference(got[: len(call.expected)], call.expected)
        assert len(got) == len(call.expected) or len(call.expected) == 1
    elif record.agreement.reference:
        want = results_of(record.oracle, plain.args, plain.kwargs)
        assert type(got) is type(want)
        record.agreement.reference(record.canonical(got), record.canonical(want))
    elif ulps := record.tolerance(dtype):
        (got,) = got
        assert_close(got, record.oracle(*map(widened, plain.args), **plain.kwargs), ulps, inputs, record.zero_signs)
        # Whether real or complex, the result has the precision of the input.
        assert np.asarray(got).real.dtype == np.empty(0, dtype).real.dtype
    else:
        want = results_of(record.oracle, plain.args, plain.kwargs)
        assert_same(record.canonical(got), record.canonical(want), inputs, record.zero_signs)


def calls_with(record, attribute):
    """Return the samples that know their results. Those of a layer are the only ones, and are in float64."""
    calls = record.calls([np.dtype(float)], extras=True) if record.is_layer else []
    return [call for call in calls if getattr(call, attribute) is not None]


@pytest.mark.per_target
@over([record for record in RECORDS if record.oracle or calls_with(record, "expected")])
def test_values_match_the_reference(record):
    for dtype in record.dtypes:
        for call in record.calls([dtype], extras=True):
            if record.oracle or call.expected is not None:
                with about(call):
                    assert_matches_reference(record, dtype, call)


@pytest.mark.per_target
@over([record for record in RECORDS if calls_with(record, "derivative")])
def test_gradients_match_finite_differences(record, rng):
    for call in calls_with(record, "derivative"):
        forward, gradient, positions = call.derivative
        for position, got in zip(positions, call(), strict=True):
            x = forward.args[position]
            direction = rng.normal(size=x.shape)
            ends = [forward.with_argument(position, x + step * direction)()[0] for step in (1e-7, -1e-7)]
            assert got.shape == direction.shape, call
            slope = (gradient * (ends[0] - ends[1])).sum() / 2e-7
            assert (got * direction).sum() == pytest.approx(slope, rel=1e-5, abs=1e-5), call


@pytest.mark.per_target
@over(SAMPLED)
def test_any_layout_gives_the_same_values(record, rng):
    moves = [functools.partial(channels_last, axis=axis) for axis in (0, 1)] + list(LAYOUTS.values())
    moves.append(lambda x: moves[rng.integers(len(moves) - 1)](x))  # another for each array
    written = {each.name for each in record.op._overload.parameters if each.is_written}
    for call in record.few_calls():
        want, is_read_only = call(), not written & call.by_name().keys()
        for move in moves:
            moved = call.map(lambda x, move=move: move(x) if x.ndim else x.copy())
            with about(moved):
                got = moved.run()
                assert [x.dtype.newbyteorder("=") for x in got] == [x.dtype for x in want]
                record.agreement.layouts(got, want)
                if is_read_only:
                    pairs = zip(moved.arrays, call.arrays, strict=True)
                    assert all(np.array_equal(x, y) or np.array_equal(x, y, equal_nan=True) for x, y in pairs)


@over([record for record in RECORDS if record.large])
def test_the_thread_count_changes_no_bit(record, rng):
    for call in record.draw(rng, record.dtypes[-1], record.large):
        results = []
        for count in (1, 2, 3):
            with engine.threads(count):
                results.append(call())
        assert_same(results[1], results[0])
        assert_same(results[2], results[0])


@pytest.mark.per_target
@over(LAYERS)
def test_narrow_floats_keep_their_dtype_and_round_once(record):
    for dtype in (np.dtype("f4"), np.dtype("f2"), BFLOAT16):
        assert_near = within(error=4e-6 + 0.5 * float(ml_dtypes.finfo(dtype).eps), floor=1)
        for call in record.calls([np.dtype(float)]):
            if not draws(call):  # the numbers drawn depend on the dtype
                narrow = call.map(lambda x, dtype=dtype: x.astype(dtype), floats_only=True)
                want = narrow.map(lambda x: x.astype(float), floats_only=True)()
                for got in (narrow(), narrow.map(channels_last).run()):
                    with about(narrow):
                        assert got[0].dtype == dtype
                        assert_near(got, want)


def draws(call):
    return bool({"rng", "generator"} & call.kwargs.keys())


@over(LAYERS)
def test_infinities_and_overflow_are_silent(record, rng):
    """Arguments that have a range keep their values, so every call must succeed."""
    for call in record.calls([np.dtype("f4")]):
        kept = [value for name, value in call.by_name().items() if name in record.bounded]
        for pool in (np.float32([3e38]), np.float32([np.inf, -np.inf, 3e38, 0])):

            def wild(x, pool=pool, kept=kept):
                return x if any(x is each for each in kept) else rng.choice(pool, x.shape)

            with about(call):
                assert flags_of(call.map(wild, floats_only=True)) == set()


# ---- Other libraries


class Tagged(np.ndarray):
    pass


def kind_of(result):
    return type(result), np.asarray(result).dtype


@over([record for record in SAMPLED if record.twin])
def test_subclasses_and_other_dtypes_behave_as_in_numpy(record):
    def retyped(dtype):
        return lambda x: x.astype(dtype) if is_inexact(x) and x.size > 2 else x.copy()  # the small ones are quantiles

    for call in record.calls([np.dtype(float)] if float in record.dtypes else record.dtypes[-1:]):
        for convert in (lambda x: x.copy().view(Tagged), retyped(np.longdouble), retyped(complex), np.ndarray.tolist):
            ours, theirs = call.map(convert), call.map(convert)
            try:
                want = results_of(record.twin, theirs.args, theirs.kwargs)
            except (AttributeError, TypeError, ValueError, np.exceptions.ComplexWarning) as error:
                if ours.arrays or not isinstance(error, AttributeError):  # the engine takes lists in more places
                    with about(ours), pytest.raises(type(error)):
                        ours.run()
                continue
            with about(ours):
                got = ours.run()
                assert [*map(kind_of, got)] == [*map(kind_of, want)]
                got, want = (tuple(map(np.asarray, each)) for each in map(record.canonical, (got, want)))
                (record.agreement.reference or (within(20) if record.ulps else assert_same))(got, want)


def in_torch(torch, call):
    """Return PyTorch's function for a call, or None where it has none on the CPU or differs on purpose.

    docs/reference/nn.md lists those differences.
    """
    namespace, _, name = call.name.rpartition(".")
    if name in ("batch_norm_elemt", "linear_backward", "hardsigmoid_backward") or name.endswith("backward_data"):
        return None
    if name == "_fused_rms_norm_backward":
        return None
    if draws(call) or name in ("hspmm", "sspaddmm") or (call.kwargs.get("antialias") and call()[0].shape[-1] == 1):
        return None
    if namespace == "aten" and "conv" in name and call.args[0].ndim < call.args[1 + name.endswith("backward")].ndim:
        return None
    if namespace == "nn":
        return getattr(torch.nn.functional, name, None)
    function = getattr(torch.ops.aten, name, None) if namespace == "aten" else None
    return function if isinstance(function, torch._ops.OpOverloadPacket) else None  # some are gone since PyTorch 1.8


def has_pytorch_s_name(record):
    return any(name.startswith(("aten.", "nn.")) for names, *_ in record.op._spec.overloads for name in names)


def calls_for_torch(record):
    """Return the samples in double precision, by each name in `aten` and `nn`. Edge values are left out."""
    wanted = [complex] if "_fft_c" in record.name else [float, complex] if record.sample else [float]
    dtypes = [x for x in record.dtypes if x in wanted] or [x for x in record.dtypes if x in (np.int64, complex)]
    calls = record.short_calls(record.calls(dtypes, extras=True))
    return [
        Call(name, *call.args, **call.kwargs)
        for call in calls
        for other in [call, *call.overloads() * (not record.is_layer)]
        for name in ([call.name] if record.is_layer else other.op._overload.names)
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
@over([record for record in RECORDS if has_pytorch_s_name(record)])
def test_pytorch_agrees(record):
    torch = pytest.importorskip("torch")
    functions = [(call, function) for call in calls_for_torch(record) if (function := in_torch(torch, call))]
    if not functions:
        pytest.skip("PyTorch has no such function")
    for call, function in functions:
        theirs = call.map(lambda x: torch.from_numpy(x.copy()))
        with about(call):
            want = tuple(x.resolve_conj().numpy() for x in as_tuple(function(*theirs.args, **theirs.kwargs)))
            compared = 1 if "embedding_bag" in call.name else None  # PyTorch fills the others only for autograd
            got, want = call()[:compared], want[:compared]
            assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in want]
            record.agreement.torch(record.canonical(got), record.canonical(want))


# ---- Overloads, meta calls and `out`


@over([record for record in RECORDS if len(record.op._spec.overloads) > 1 and not hasattr(record.op, "__self__")])
def test_overloads_agree_by_position_by_name_and_in_place(record):
    for call in record.calls():
        want = call()
        for other in call.overloads():
            with about(other):
                assert_same(other(), want)
                if other.name.startswith("aten."):
                    assert_same(Call(other.name, **other.by_name())(), want)
        for other in call.in_place(want):
            with about(other):
                other = other.copy()
                assert other.op(*other.args, **other.kwargs) is other.args[0]
                assert_same(other.args[0], want[0].astype(other.args[0].dtype))


def layouts_for_meta(record, call):
    if record.sample:
        moved = [call.map(np.copy), call.map(lambda x: x.copy("C")), call.map(channels_last)]
        return {tuple(x.strides for x in each.arrays): each for each in moved}.values()
    cubes = call.map(lambda x: np.resize(x, (2, 3, 4)))
    return [call, *map(cubes.map, [lambda x: x.transpose(1, 2, 0), lambda x: x[:, :0], lambda x: x[0, 0, 0, ...]])]


@over([record for record in RECORDS if "dynamic_shape" not in record.tags])
def test_meta_call_describes_the_real_result(record):
    for sample in record.short_calls(record.calls(record.dtypes[-1:] if record.is_layer else None)):
        for call in layouts_for_meta(record, sample):
            with about(call):
                real = call.run()
                if not call.arrays:
                    out = engine.meta.like(real[0])
                    assert call.run(out=out)[0] is out
                    continue
                described = call.map(engine.meta.like).run()
                assert all(isinstance(x, engine.meta.MetaArray) for x in described)
                assert [(x.shape, x.dtype) for x in described] == [(x.shape, x.dtype) for x in real]
                pairs = zip(described, real, strict=True)
                assert all(x.strides == y.strides for x, y in pairs if y.size or not record.is_layer)


def test_every_product_factorisation_transform_and_draw_takes_out():
    assert all(record.takes_out for family in (linalg, fft, random) for record in family.RECORDS)


@over(WITH_OUT)
def test_out_of_any_layout_is_filled_and_returned(record):
    dtypes = record.dtypes[-1:] if record.is_layer else record.dtypes
    in_every_layout = [record.calls([dtype])[0] for dtype in (dtypes[0 if record.sample else -1], dtypes[-1])]
    usual = [np.array, LAYOUTS["fortran"]] * record.is_layer + [LAYOUTS["every second"]]
    for call in record.calls(dtypes):
        want = call()
        for layout in LAYOUTS.values() if call in in_every_layout else usual:
            outs = tuple(layout(np.full_like(x, 7)) if x.ndim else np.full((), 7, x.dtype) for x in want)
            with about(call.with_out(outs)):
                got = call.copy().with_out(outs).run()
                assert all(ours is given for ours, given in zip(got, outs, strict=True))
                record.agreement.out(outs, tuple(want))


@over(WITH_OUT)
def test_out_may_be_an_input(record):
    for call in record.calls(record.dtypes[-1:]):
        want = call()
        for position, (array, parameter) in enumerate(zip(call.args, call.op._overload.parameters, strict=False)):
            if parameter.is_written:
                continue
            if type(array) is np.ndarray and array.dtype == want[0].dtype and want[0].size:
                memory = np.zeros(max(array.size, want[0].size), array.dtype)
                alias, out = memory[: array.size].reshape(array.shape), memory[: want[0].size].reshape(want[0].shape)
                alias[...] = array
                aliased = call.copy().with_argument(position, alias).with_out([out, *[None] * (len(want) - 1)])
                with about(aliased):
                    record.agreement.out(tuple(aliased.run()), tuple(want))


# ---- Refusals


@over(WITH_OUT)
def test_a_bad_out_is_refused_and_left_alone(record):
    (call,) = record.short_calls(record.calls(record.dtypes[-1:])[:1])
    *firsts, last = want = call()
    read_only = [np.ones_like(x) for x in want]
    read_only[-1].flags.writeable = False
    faults = [(ValueError, "read-only", read_only)]
    for shape in [(*last.shape, 11), (*last.shape[:-1], last.shape[-1] + 1)] if last.ndim else [(11,)]:
        if last.ndim or "pointwise" not in record.tags:
            faults.append((ValueError, "shape|dimension", [*map(np.ones_like, firsts), np.ones(shape, last.dtype)]))
    if want[0].dtype != bool and not record.casts_unsafely:
        faults.append((TypeError, None, [np.ones(x.shape, bool) for x in want]))
    for exception, words, outs in faults:
        bad = call.copy().with_out(outs)
        with about(bad), pytest.raises(exception, match=words):
            bad.run()
        assert all((out == 1).all() for out in outs)
        if "dynamic_shape" not in record.tags:
            with about(bad), pytest.raises(exception):
                bad.map(engine.meta.like).run()


@over([record for record in RECORDS if record.invalid])
def test_invalid_calls_are_refused_by_name(record):
    for invalid, call in record.invalid_calls():
        refused = call.copy()
        with about(call):
            with pytest.raises(
                invalid.exception, match=record.op._spec.short_name if invalid.is_named else None
            ) as real:
                refused.run()
            assert_same(tuple(refused.arrays), tuple(call.arrays))
            if not invalid.by_values:
                with pytest.raises(real.type):
                    call.map(engine.meta.like).run()


@over([record for record in SAMPLED if "dynamic_shape" not in record.tags])
def test_a_wrong_shape_is_refused_or_harmless(record):
    """Each array in turn loses an element, an axis or everything. That may be a valid call, but never a crash."""
    changes = [lambda x: x[..., 1:], lambda x: x[1:], lambda x: x[:0], lambda x: x[..., :0], lambda x: x[None]]
    changes.append(lambda x: np.asarray(x.sum()) if record.name.endswith((".at", "copyto")) else x.sum())
    stem = record.op._spec.short_name.removeprefix("linalg_").removeprefix("fft_")[:3]
    for call in record.calls(record.dtypes[-1:]):
        for position in (i for i, x in enumerate(call.args) if type(x) is np.ndarray and x.ndim):
            for change in changes:
                changed = call.with_argument(position, change(call.args[position]))
                with about(changed), warnings.catch_warnings(action="ignore"):
                    try:
                        shapes = [np.shape(x) for x in changed()]
                    except (ValueError, IndexError, TypeError, RuntimeError, ZeroDivisionError) as error:
                        assert stem in str(error).partition(":")[0]
                    else:
                        with contextlib.suppress(NoKernel):  # NumPy took the call, and it has no meta
                            assert shapes == [np.shape(x) for x in changed.map(engine.meta.like).run()]
