"""The tests that every op must pass, run over its record."""

import inspect
import pickle

import numpy as np
import pytest

import engine
from codegen.schema import NAMESPACES
from engine._core import registry
from tests.checks import as_tuple, assert_close, assert_same, flags_of
from tests.records import RECORDS, TESTED_APART
from tests.records.record import widened
from tests.samples import BOOL, COMPLEX, FLOATS, INTEGERS, LAYOUTS, WIDE_FLOATS

ELEMENTWISE = [record for record in RECORDS if record.sample is None]
KERNELS = [record for record in ELEMENTWISE if record.op._spec.kind == "elementwise"]
WITH_OUT = [record for record in RECORDS if "out" in inspect.signature(record.op).parameters]


def over(records):
    return pytest.mark.parametrize("record", records, ids=str)


def calls(record, rng):
    for dtype in record.dtypes:
        for options in record.options:
            yield dtype, record.arguments(rng, dtype), options


def normalised(array):
    """NumPy itself is not always right about bools whose bytes are not 1."""
    return array.view(np.uint8) != 0 if getattr(array, "dtype", None) == np.dtype(bool) and np.ndim(array) else array


@pytest.fixture(autouse=True)
def ignore_floating_point_errors():
    with np.errstate(all="ignore"):
        yield


def test_every_op_has_a_record():
    recorded = {record.op._spec.name for record in RECORDS}
    declared = {registry.lookup(name)._spec.name for name in engine.ops()}
    assert declared - recorded - TESTED_APART == {"copyto"}  # it returns nothing; tests/loops/test_casts.py has it


@pytest.mark.per_target
@over(RECORDS)
def test_values_match_the_reference(record, rng):
    for dtype, arguments, options in calls(record, rng):
        got = record.op(*arguments, **options)
        plain = [normalised(x) for x in arguments]
        if not (ulps := record.tolerance(dtype)):
            assert_same(got, record.oracle(*plain, **options), arguments, record.zero_signs)
            continue
        assert_close(got, record.oracle(*map(widened, plain), **options), ulps, arguments, record.zero_signs)
        # Whether real or complex, the result has the precision of the input.
        assert np.asarray(got).real.dtype == np.empty(0, dtype).real.dtype


@pytest.mark.per_target
@over(ELEMENTWISE)
def test_bits_do_not_depend_on_position_or_length(record, rng):
    for _, arguments, options in calls(record, rng):
        want = as_tuple(record.op(*arguments, **options))
        for length in (1, 2, 7, 8, 9, 31, 33, 64, 65, 127, 128, 129, len(arguments[0])):
            picks = rng.permutation(len(arguments[0]))[:length]
            chosen = [x[picks] for x in arguments]
            assert_same(record.op(*chosen, **options), tuple(x[picks] for x in want), chosen)
        # Sorted, whole vectors take one branch of a formula.
        order = np.argsort(np.abs(arguments[-1]).astype(float), kind="stable")
        assert_same(record.op(*(x[order] for x in arguments), **options), tuple(x[order] for x in want))


@pytest.mark.per_target
@over(ELEMENTWISE)
def test_bits_do_not_depend_on_layout(record, rng):
    layouts = list(LAYOUTS.values())
    for _, arguments, options in calls(record, rng):
        arguments = [np.resize(x[rng.permutation(len(x))], (9, 70)) for x in arguments]
        want = record.op(*arguments, **options)
        for turn in range(len(layouts)):
            moved = [layouts[(turn + index) % len(layouts)](x) for index, x in enumerate(arguments)]
            assert_same(record.op(*moved, **options), want, arguments)


@pytest.mark.per_target
@over([record for record in KERNELS if record.op.nin > 1])
def test_a_scalar_acts_as_an_array_of_it_even_with_out_aliased(record, rng):
    for _, arguments, options in calls(record, rng):
        for position in range(len(arguments)):
            pool = np.unique(arguments[position][:700].view(f"V{arguments[position].itemsize}"))
            for scalar in rng.permutation(pool)[:6].view(arguments[position].dtype):
                full, mixed = [x[-500:] for x in arguments], [x[-500:].copy() for x in arguments]
                full[position], mixed[position] = np.full(len(full[0]), scalar), scalar
                want = record.op(*full, **options)
                assert_same(record.op(*mixed, **options), want, full)
                if record.op.nout == 1 and want.dtype == mixed[position - 1].dtype:
                    assert_same(record.op(*mixed, **options, out=mixed[position - 1]), want, full)


@over(KERNELS)
def test_bits_do_not_depend_on_threads(record, rng):
    for dtype in {record.dtypes[0], record.dtypes[-1]}:
        arguments = record.arguments(rng, dtype)
        size = 3 * record.op._spec.grain_bytes // dtype.itemsize + 77
        want = tuple(np.resize(x, size) for x in as_tuple(record.op(*arguments)))
        for count in (1, 2, 3):
            with engine.threads(count):
                assert_same(record.op(*(np.resize(x, size) for x in arguments)), want)


@pytest.mark.per_target
@over([record for record in KERNELS if record.reference_flags])
def test_floating_point_errors_are_the_reference_s(record, rng):
    for dtype in set(record.dtypes) & set(INTEGERS + WIDE_FLOATS):
        arguments = record.arguments(rng, dtype)
        for index in rng.permutation(len(arguments[0]) - 300)[:200]:
            single = [x[index : index + 1] for x in arguments]
            assert flags_of(record.op, *single) in expected_flags(record, single), single


def expected_flags(record, arguments):
    """NumPy's errors, or those of them that the values bear out: it has spurious ones."""
    flags = flags_of(record.oracle, *arguments)
    results = [x for x in as_tuple(record.oracle(*arguments)) if x.dtype in FLOATS]
    if not results:
        return [flags]
    floats = [x for x in arguments if x.dtype in FLOATS]
    real = set()
    if any(np.isnan(x).any() for x in results) and not any(np.isnan(x).any() for x in floats):
        real.add("invalid value")
    if any(np.isinf(x).any() for x in results) and all(np.isfinite(x).all() for x in floats):
        real |= {"divide by zero", "overflow"}
    return [flags, flags & real]


@pytest.mark.per_target
@over(KERNELS)
def test_finite_results_of_finite_inputs_report_nothing(record, rng):
    for dtype in set(record.dtypes) & set(BOOL + FLOATS + COMPLEX):
        arguments = record.arguments(rng, dtype)
        finite = np.all([np.isfinite(x) for x in (*arguments, *as_tuple(record.op(*arguments)))], axis=0)
        assert flags_of(record.op, *(x[finite] for x in arguments)) == set()


@over(WITH_OUT)
def test_out_and_in_place_agree_with_the_function(record, rng):
    for _, arguments, options in calls(record, rng):
        want = as_tuple(record.op(*arguments, **options))
        outs = tuple(LAYOUTS["every second"](np.zeros_like(x)) for x in want)
        got = record.op(*arguments, **options, out=outs if len(outs) > 1 else outs[0])
        assert all(ours is given for ours, given in zip(as_tuple(got), outs, strict=True))
        assert_same(outs, want)
        if f"{record.name}_" in engine.ops() and want[0].dtype == arguments[0].dtype:
            first = arguments[0].copy()
            assert registry.lookup(f"{record.name}_")(first, *arguments[1:], **options) is first
            assert_same(first, want)


@over(KERNELS)
def test_where_computes_and_reports_for_selected_elements_only(record, rng):
    for _, arguments, options in calls(record, rng):
        want = as_tuple(record.op(*arguments, **options))
        mask = rng.random(len(arguments[0])) < 0.1
        outs = tuple(np.ones_like(x) for x in want)
        flags = flags_of(record.op, *arguments, **options, out=outs, where=mask)
        assert_same(outs, tuple(np.where(mask, x, np.ones_like(x)) for x in want))
        assert flags == flags_of(record.op, *(x[mask] for x in arguments), **options)


@over(RECORDS)
def test_aten_overloads_agree(record, rng):
    spec = record.op._spec
    for names, signature, *_ in spec.overloads:
        if names[0].startswith("aten.") and not names[0].endswith("_"):
            spelled = registry.lookup(names[0])
            for _, arguments, options in calls(record, rng):
                by_name = dict(zip(inspect.signature(spelled).parameters, arguments, strict=False))
                if all(f"{option}=" in signature for option in options):
                    assert_same(spelled(*arguments, **options), record.op(*arguments, **options))
                    assert_same(spelled(**by_name, **options), record.op(*arguments, **options))


def as_meta(arguments):
    return [engine.meta.like(x) if isinstance(x, np.ndarray) else x for x in arguments]


@over(RECORDS)
def test_meta_call_describes_the_real_result(record, rng):
    for _, arguments, options in calls(record, rng):
        variants = [arguments]
        if record.sample is None:
            cubes = [np.resize(x, (2, 3, 4)) for x in arguments]
            variants += [
                [x.transpose(1, 2, 0) for x in cubes],
                [x[:, :0] for x in cubes],
                [x[0, 0, 0, ...] for x in cubes],
            ]
        for variant in variants:
            real = as_tuple(record.op(*variant, **options))
            if not any(isinstance(x, np.ndarray) for x in variant):
                out = engine.meta.like(real[0])
                assert record.op(*variant, **options, out=out) is out
                continue
            described = as_tuple(record.op(*as_meta(variant), **options))
            assert all(isinstance(x, engine.meta.MetaArray) for x in described)
            assert [(x.shape, x.dtype, x.strides) for x in described] == [(x.shape, x.dtype, x.strides) for x in real]


@over([record for record in RECORDS if record.invalid])
def test_invalid_calls_are_refused_by_name(record):
    for exception, arguments, keywords in record.invalid:
        with pytest.raises(exception, match=record.op._spec.short_name if "inf" not in record.name else None) as real:
            record.op(*arguments, **keywords)
        if "negative integer powers" not in str(real.value):  # the one refusal that depends on values
            with pytest.raises(real.type):
                record.op(*as_meta(arguments), **keywords)


@over(WITH_OUT)
def test_a_bad_out_is_refused_and_left_alone(record, rng):
    arguments, options = record.arguments(rng, record.dtypes[-1]), record.options[0]
    want = as_tuple(record.op(*arguments, **options))
    read_only = [np.ones_like(x) for x in want]
    read_only[-1].flags.writeable = False
    faults = [(ValueError, read_only), (ValueError, [np.ones((*x.shape[:-1], x.shape[-1] + 1), x.dtype) for x in want])]
    if want[0].dtype != bool and not record.casts_unsafely:
        faults.append((TypeError, [np.ones(x.shape, bool) for x in want]))
    for exception, outs in faults:
        for convert in (list, as_meta):
            given = tuple(convert(outs))
            with pytest.raises(exception):
                record.op(*convert(arguments), **options, out=given if len(given) > 1 else given[0])
        assert all((out == 1).all() for out in outs)


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_ops_describe_themselves_and_pickle_by_name(namespace):
    module = getattr(engine, namespace) if namespace else engine
    for name, op in registry.namespace(namespace).items():
        assert getattr(module, name) is op
        assert op.__doc__.startswith(f"{op.__name__}{inspect.signature(op)}\n\n")
        assert pickle.loads(pickle.dumps(op)) is op
        assert b"engine._" not in pickle.dumps(op)


@pytest.mark.per_target
@over([record for record in KERNELS if not record.domain and not record.inputs])
def test_a_lane_does_not_depend_on_its_neighbours(record, rng):
    """Parts that are infinite, huge or tiny, each alone in its vector and among all the others."""
    for dtype in set(record.dtypes) & set(WIDE_FLOATS + COMPLEX):
        info = np.finfo(dtype)
        sizes = [0, info.smallest_subnormal, info.eps, 1, 3, np.sqrt(info.max) * 4, info.max, np.inf, np.nan]
        shape = (record.op.nin, 300 * dtype.itemsize // info.dtype.itemsize)
        arguments = (rng.choice(np.array(sizes, info.dtype), shape) * rng.choice(np.int8([-1, 1]), shape)).view(dtype)
        alone = as_tuple(record.op(*np.repeat(arguments, 32, axis=1)))
        assert_same(record.op(*arguments), tuple(x[::32] for x in alone), list(arguments))
