"""The tests that every elementwise op must pass, run over its record, beyond those of test_ops.py."""

import numpy as np
import pytest

import engine
from tests.checks import as_tuple, assert_same, flags_of
from tests.records import RECORDS, over
from tests.samples import BOOL, COMPLEX, FLOATS, INTEGERS, LAYOUTS, WIDE_FLOATS

ELEMENTWISE = [record for record in RECORDS if record.sample is None]
KERNELS = [record for record in ELEMENTWISE if record.op._spec.kind == "elementwise"]
pytestmark = pytest.mark.usefixtures("no_floating_point_errors")


def calls(record):
    return [(call.args, call.kwargs) for call in record.calls()]


@pytest.mark.per_target
@over(ELEMENTWISE)
def test_bits_do_not_depend_on_position_or_length(record, rng):
    for arguments, options in calls(record):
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
    for arguments, options in calls(record):
        arguments = [np.resize(x[rng.permutation(len(x))], (9, 70)) for x in arguments]
        want = record.op(*arguments, **options)
        for turn in range(len(layouts)):
            moved = [layouts[(turn + index) % len(layouts)](x) for index, x in enumerate(arguments)]
            assert_same(record.op(*moved, **options), want, arguments)


@pytest.mark.per_target
@over([record for record in KERNELS if record.op.nin > 1])
def test_a_scalar_acts_as_an_array_of_it_even_with_out_aliased(record, rng):
    for arguments, options in calls(record):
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


@over(KERNELS)
def test_where_computes_and_reports_for_selected_elements_only(record, rng):
    for arguments, options in calls(record):
        want = as_tuple(record.op(*arguments, **options))
        mask = rng.random(len(arguments[0])) < 0.1
        outs = tuple(np.ones_like(x) for x in want)
        flags = flags_of(record.op, *arguments, **options, out=outs, where=mask)
        assert_same(outs, tuple(np.where(mask, x, np.ones_like(x)) for x in want))
        assert flags == flags_of(record.op, *(x[mask] for x in arguments), **options)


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
