"""A repeated call of any op runs no Python and gives what its Python would, and no call leaves arrays in a cycle."""

import gc
import sys
import warnings
import weakref

import numpy as np
import pytest

import engine
from engine._core import planning
from engine._core.arguments import NoKernel
from engine._dispatch import fallback, plan_cache
from tests.calls import Call, arrays_in, find_op, is_inexact, results_of
from tests.checks import assert_same, python_frames
from tests.dispatch.ops import make_op
from tests.records import RECORDS, over
from tests.records.record import by_name

# The ops whose repeated calls still run Python, with the reasons. One that no longer does must leave this table.
RUNS_PYTHON = by_name({"aten.hspmm aten.sspaddmm": "SciPy multiplies sparse arrays, which no key describes"})
RUNS_PYTHON |= by_name(
    {"nn.embedding nn.embedding_bag": "max_norm rescales a number of rows that depends on the indices"}
)


def with_generators(call):
    """Return the call with generators in place of seeds, from which NumPy's own Python would make them."""
    names = [each.name for each in call.op._overload.parameters if each.type == "Generator"]
    return call.with_keywords(
        **{name: np.random.default_rng(call.kwargs[name]) for name in names if name in call.kwargs}
    )


def variants(record, call):
    """Return a sample by each overload, in place, and with `out=`."""
    want = call()
    calls = [call, *call.overloads()]
    calls += [each.with_out([np.zeros_like(x) for x in want]) for each in calls if record.takes_out]
    return [*calls, *call.in_place(want)]


# ---- No Python frame


def falls_back(call):
    before = fallback.counts()
    call()
    return fallback.counts() != before


def frames_of_repeating(call):
    """Return the frames that the engine adds to a repeated call, or None if the call warns, which takes Python."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
        again = call.copy()
        frames = python_frames(again.op, *again.args, **again.kwargs)
    if caught:
        return None
    if frames and (function := call.op._spec.fallback_function()) and falls_back(call):
        again = call.copy()
        return [] if frames == python_frames(function, *again.args, **again.kwargs) else frames
    return frames


@pytest.mark.usefixtures("no_floating_point_errors")
@over([record for record in RECORDS if "dynamic_shape" not in record.tags])
def test_a_repeated_call_enters_no_python_frame(record):
    calls = [each for call in record.short_calls(record.calls()) for each in variants(record, with_generators(call))]
    silent = [(call, frames) for call in calls if (frames := frames_of_repeating(call)) is not None]
    assert silent, "every sample warns"
    entering = [f"{call} enters {frames[:6]}" for call, frames in silent if frames]
    if record.name in RUNS_PYTHON:
        assert entering, "the op no longer runs Python, so take it out of RUNS_PYTHON"
    else:
        assert not entering, f"{len(entering)} of {len(silent)} calls: {entering[0]}"


def test_only_ops_with_records_are_listed():
    assert RUNS_PYTHON.keys() <= {record.name for record in RECORDS if "dynamic_shape" not in record.tags}


# ---- Replay


def planned_op(call):
    """Return the op whose Python a call's plan is recorded from, or None for a plain call of an elementwise op."""
    spec = call.op._spec
    if spec.kind != "elementwise":
        return call.op
    has_options = call.kwargs or len(call.args) < spec.nin or any(x is None for x in call.args)
    return find_op(spec.options) if spec.options and has_options else None


def other_values(rng, call):
    """Yield calls with the same key: values scaled, which keeps most calls valid; shuffled; partly extreme; zero."""

    def like(x, values):
        made = np.empty_like(x)
        with np.errstate(all="ignore"):
            made[...] = values
        return made

    def extreme(x):
        pool = [np.nan, np.inf, -np.inf, 0, np.finfo(x.dtype).max if x.dtype.kind in "fc" else 1]
        return like(x, np.where(rng.random(x.shape) < 0.3, rng.choice(pool, x.shape).astype(x.dtype), x))

    yield call.map(lambda x: like(x, x * x.dtype.type(0.75) if is_inexact(x) else x))
    yield call.map(lambda x: like(x, rng.permutation(x.ravel()).reshape(x.shape)))
    yield call.map(lambda x: extreme(x) if is_inexact(x) else like(x, x[..., ::-1] if x.ndim else x))
    yield call.map(np.zeros_like)


def observed(function, call):
    """Return a call's results and its arrays afterwards, and apart from them its exception, warnings and draws."""
    call, results, error = call.copy(), (), None
    with warnings.catch_warnings(record=True, action="always") as caught, np.errstate(all="warn", under="ignore"):
        try:
            results = results_of(function, call.args, call.kwargs)
        except (ArithmeticError, IndexError, TypeError, ValueError) as refusal:
            error = type(refusal), str(refusal)
    draws = [x.random() for x in call.kwargs.values() if isinstance(x, np.random.Generator)]
    layouts = [(type(x), x.strides if x.size > 1 else None) for x in results]
    return (*results, *call.arrays), (error, [(x.category, str(x.message)) for x in caught], draws, layouts)


@pytest.fixture
def lost_in_replay(monkeypatch):
    """Return a list of what Python does while a plan is recorded, and a run of the plan would not do."""
    found = []

    def watch(owner, name):
        def watched(*args, **kwargs):
            found.extend([f"{owner.__name__}.{name}"] * planning.is_recording())
            return original(*args, **kwargs)

        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, watched)

    for owner, name in [(np.errstate, "__enter__"), (np, "seterr"), (warnings, "warn")]:
        watch(owner, name)
    return found


def has_plans(record):
    return record.op._spec.kind != "elementwise" or (record.op._spec.options and (record.sample or any(record.options)))


def assert_replays(rng, sample, takes_out):
    def in_python(*args, **kwargs):
        try:
            return planned_op(sample)._run_python(*args, **kwargs)
        except NoKernel:
            if not (function := sample.op._spec.fallback_function()):
                raise
        return function(*args, **kwargs)

    def with_and_without_out(call):
        return [call, call.with_out(outs)] if takes_out else [call]

    with warnings.catch_warnings(action="ignore"):
        outs = [np.zeros_like(x) for x in sample()]
        with_and_without_out(sample)[-1]()
    for turn, other in enumerate(other_values(rng, sample)):
        for call in [other] if turn % 2 else with_and_without_out(other):
            (got, got_besides), (want, want_besides) = observed(call.op, call), observed(in_python, call)
            assert got_besides == want_besides, (call, got_besides, want_besides)
            assert_same(got, want)


@over([*filter(has_plans, RECORDS)])
def test_a_replay_gives_what_the_python_would(record, rng, lost_in_replay):
    plan_cache.clear()
    for sample in filter(planned_op, record.short_calls(record.fewest_calls())):
        assert_replays(rng, sample, record.takes_out)
    assert not lost_in_replay


def test_an_errstate_that_a_plan_loses_is_found(rng, lost_in_replay, monkeypatch):
    def inverse(x):
        with np.errstate(divide="ignore"):
            return engine.divide(1, x)

    monkeypatch.setattr(Call, "op", make_op("f(x: Array)", inverse))
    with pytest.raises(AssertionError, match="divide by zero"):
        assert_replays(rng, Call("f", np.ones(9)), False)
    assert lost_in_replay == ["errstate.__enter__"]


# ---- Reference cycles


class Tagged(np.ndarray):
    pass


def arrays_held_by(garbage):
    """Return the shapes of the arrays that unreachable objects refer to. A placeholder's has no data."""
    found, holders = [], [x for x in garbage if not issubclass(type(x), planning.ArraySymbol)]
    for held in gc.get_referents(*holders):
        inside = [held] if issubclass(type(held), np.ndarray) else [] if gc.is_tracked(held) else arrays_in(held)
        found += [x.shape for x in inside]
    return found


def arrays_left_by(make_call):
    """Return the shapes of the arrays that outlive a call and its results. The collector must be off."""
    gc.collect(0)
    call, results = make_call(), ()
    try:  # noqa: SIM105, since a context manager's frame would see the exception too
        results = call.run()
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError):
        pass
    references = [weakref.ref(x) for x in (*call.args, *call.arrays, *results) if isinstance(x, np.ndarray)]
    del call, results
    alive = [each().shape for each in references if each() is not None]
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect(0)
    gc.set_debug(0)
    held = arrays_held_by(gc.garbage)
    gc.garbage.clear()
    return alive + held


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def kinds_of_call(record):
    """Return, by kind, functions that make a call with new arrays."""
    (call,) = record.short_calls(record.calls(record.dtypes[-1:])[:1])
    want = call()  # this also does the imports, which leave cycles
    kinds = {
        "first": lambda: plan_cache.clear() or call.copy(),
        "repeated": call.copy,
        "meta": lambda: call.map(engine.meta.like),
        "subclass": lambda: call.map(lambda x: x.copy().view(Tagged)),
        "Tensor": lambda: call.map(lambda x: engine.Tensor(x.copy())),
        "no kernel": lambda: call.map(lambda x: x.astype(np.longdouble) if is_inexact(x) else (x % 3).astype(object)),
        "unknown keyword": lambda: call.copy().with_keywords(unknown=1),
    }
    if record.takes_out:
        kinds["out"] = call.with_out([np.zeros_like(x) for x in want]).copy
        kinds["bad out"] = call.with_out([np.zeros((*x.shape, 11), x.dtype) for x in want]).copy
    return kinds | {f"invalid {each}": each.copy for _, each in record.invalid_calls()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.usefixtures("no_collector", "no_floating_point_errors")
@pytest.mark.skipif("t" in sys.abiflags, reason="without the GIL, each collection goes through the whole heap")
@over(RECORDS)
def test_no_call_leaves_an_array_in_a_cycle(record):
    # A kind is tried again, since what only its first call ever leaves is the work of an import.
    leaking = [kind for kind, make in kinds_of_call(record).items() if arrays_left_by(make) and arrays_left_by(make)]
    assert not leaking


@pytest.mark.usefixtures("no_collector")
def test_a_cycle_is_found_even_if_it_holds_only_a_temporary():
    class Leaking(Call):
        def run(self):
            cycle = [(np.ones(7),)]
            cycle.append(cycle)
            return ()

    assert arrays_left_by(lambda: Leaking("add")) == [(7,)]
