"""What ops.yaml declares of each op, its effects and its tags, is what the op does: no more and no less."""

import collections

import numpy as np
import pytest

import engine
from tests.calls import Call, arrays_in
from tests.checks import assert_same
from tests.records import RECORDS

# All the records of each entry of ops.yaml, since any of them may be the one that shows an effect.
RECORDS_OF = collections.defaultdict(list)
for _record in RECORDS:
    RECORDS_OF[_record.op._spec.name].append(_record)

every_op = pytest.mark.parametrize("name", RECORDS_OF)
pytestmark = pytest.mark.usefixtures("no_floating_point_errors")


def effects_of(call):
    """Return the names of the arguments that a call changes, and of those whose memory a result shares."""
    before, call = call.by_name(), call.copy()
    result = call.op(*call.args, **call.kwargs)
    results = arrays_in([*result] if isinstance(result, tuple) else result)
    changed, aliased = set(), set()
    for name, value in call.by_name().items():
        for array, original in zip(arrays_in(value), arrays_in(before[name]), strict=True):
            if array.tobytes() != original.tobytes():
                changed.add(name)
            if any(x is array or np.may_share_memory(x, array) for x in results):
                aliased.add(name)
    return changed, aliased


@every_op
def test_the_arguments_that_are_written_or_viewed_are_the_declared_ones(name):
    shown = collections.defaultdict(set)
    for record in RECORDS_OF[name]:
        for sample in record.short_calls(record.fewest_calls()):
            want, plain = sample(), [sample, *sample.overloads()]
            with_out = [call.with_out([np.zeros_like(x) for x in want]) for call in plain if record.takes_out]
            for call in (*plain, *with_out, *sample.in_place(want)):
                declared = {each.name: each.effect for each in call.op._overload.parameters}
                declared |= {"out": "Written"} if "keywords" in declared else {}
                changed, aliased = effects_of(call)
                assert not [each for each in changed if declared.get(each) != "Written"], f"{call} writes"
                assert not [each for each in aliased if not declared.get(each)], f"{call} returns a view"
                # An in-place call may leave the values as they were, but then it still returns the argument.
                shown[call.op] |= aliased | changed
    for op, names in shown.items():
        assert {each.name for each in op._overload.parameters if each.effect} <= names, f"no sample of {op} shows it"


def varies(call):
    """Return whether a call draws from a generator that it is given or from NumPy's, or gives other results again."""

    def states(*generators):
        return [x.bit_generator.state for x in generators], np.random.get_state()[2]

    first = call.copy()
    generators = [x for x in first.kwargs.values() if isinstance(x, np.random.Generator)]
    before = states(*generators)
    results = first.run()
    again = [x.tobytes() for x in call()]
    return states(*generators) != before or again != [x.tobytes() for x in results]


def refuses_meta(call):
    try:
        call.map(engine.meta.like).run()
    except ValueError as error:
        assert "depends on values" in str(error)
        return True
    return False


def is_pointwise(call, rng):
    """Return whether each element of the results depends on the arguments' elements at its place alone."""
    want = call()
    try:
        shape = np.broadcast_shapes(*(x.shape for x in call.arrays))
    except ValueError:
        return False
    if not shape or any(x.shape != shape for x in want):
        return False
    picks = rng.integers(0, want[0].size, 23)
    try:
        got = call.map(lambda x: np.broadcast_to(x, shape).ravel()[picks]).run()
        assert_same(tuple(got), tuple(x.ravel()[picks] for x in want))
    except (AssertionError, IndexError, ValueError):
        return False
    return True


def calls_of(name):
    """Return the samples, less those that stand for another op."""
    records = [record for record in RECORDS_OF[name] if not record.stands_for]
    return [call for record in records for call in record.short_calls(record.calls(record.dtypes[-1:]))]


@every_op
def test_the_tags_are_true_and_none_is_missing(name, rng):
    calls = calls_of(name)
    tags = calls[0].op._spec.tags
    found = {
        "random": any(map(varies, calls)),
        "dynamic_shape": any(map(refuses_meta, calls)),
        "pointwise": all(is_pointwise(call, rng) for call in calls),
    }
    assert {tag for tag, is_so in found.items() if is_so} == found.keys() & tags
    for call in calls if "commutative" in tags else ():
        if not call.kwargs and call.args[0].dtype == call.args[1].dtype:
            assert_same(Call(call.name, *call.args[::-1])(), call(), zero_signs=False)


def test_samples_that_stand_for_an_op_sized_by_values_refuse_meta_arrays():
    calls = [call for record in RECORDS if record.stands_for for call in record.calls()]
    assert calls and all(map(refuses_meta, calls))
