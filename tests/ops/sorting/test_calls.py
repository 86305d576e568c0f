"""What holds for every op of the order family: meta calls, `out`, refusals, and what goes to NumPy."""

import inspect

import numpy as np
import pytest

import engine
from engine._core import registry
from tests.checks import as_tuple, assert_same
from tests.records.order import TESTED_APART
from tests.samples import LAYOUTS

A = np.asfortranarray(np.random.default_rng(0).normal(size=(4, 6)))
ROW, PICKS, AxisError = np.sort(A[0]), np.argsort(A)[:, :2], np.exceptions.AxisError
_STACKS = ("stack", "hstack", "vstack", "dstack", "column_stack")
CALLS = {
    **dict.fromkeys(["sort", "argsort", "aten.sort", "msort", "mode", "aten.mode", "aten._mode", "aten.msort"], (A,)),
    **dict.fromkeys(["partition", "argpartition", "topk", "kthvalue", "aten.topk", "aten.kthvalue"], (A, 2)),
    **dict.fromkeys(["median", "nanmedian", "aten.median", "aten.nanmedian", "diag", "aten.diag"], (A, 1)),
    **dict.fromkeys(["tril", "triu", "aten.tril", "aten.triu"], (A, 1)),
    **dict.fromkeys(["quantile", "nanquantile", "aten.quantile", "aten.nanquantile"], (A, np.array([0.2, 0.5]), 0)),
    **dict.fromkeys(["percentile", "nanpercentile"], (A, 30, 1)),
    **dict.fromkeys(["searchsorted", "aten.searchsorted"], (ROW, A)),
    **dict.fromkeys(["bucketize", "aten.bucketize", "digitize", "histogram"], (A, ROW)),
    **dict.fromkeys(["histc", "aten.histc"], (A, 5)),
    **dict.fromkeys(["take", "take_along_axis", "aten.take_along_dim"], (A, PICKS, 1)),
    **dict.fromkeys(["gather", "aten.gather"], (A, 1, PICKS)),
    **dict.fromkeys(["index_select", "aten.index_select"], (A, 1, PICKS[0])),
    **dict.fromkeys(["narrow_copy", "aten.narrow_copy"], (A, 1, 2, 3)),
    **dict.fromkeys(["concatenate", "aten.cat", *_STACKS, *(f"aten.{name}" for name in _STACKS)], ([A, A],)),
    "aten.take": (A, PICKS),
}
SIZED_BY_VALUES = {
    **dict.fromkeys(["nonzero", "flatnonzero", "argwhere", "aten.nonzero"], (PICKS,)),
    **dict.fromkeys(["masked_select", "aten.masked_select"], (A, A > 0)),
    "bincount": (PICKS[0],),
}
EVERY_CALL = CALLS | SIZED_BY_VALUES


def converted(arguments, convert):
    return [
        convert(x) if isinstance(x, np.ndarray) else converted(x, convert) if isinstance(x, list) else x
        for x in arguments
    ]


def test_every_op_is_called_here():
    assert {registry.lookup(name)._spec.name for name in EVERY_CALL} == TESTED_APART


@pytest.mark.parametrize("name", CALLS)
def test_meta_call_describes_the_real_result(name):
    op = registry.lookup(name)
    for arguments in (CALLS[name], converted(CALLS[name], np.ascontiguousarray)):
        real, described = as_tuple(op(*arguments)), as_tuple(op(*converted(arguments, engine.meta.like)))
        assert all(isinstance(x, engine.meta.MetaArray) for x in described)
        assert [(x.shape, x.dtype, x.strides) for x in described] == [(x.shape, x.dtype, x.strides) for x in real]


@pytest.mark.parametrize("name", [*SIZED_BY_VALUES, "where"])
def test_meta_call_says_that_the_size_depends_on_values(name):
    with pytest.raises(ValueError, match="depends on values"):
        registry.lookup(name)(*converted(SIZED_BY_VALUES.get(name, (A,)), engine.meta.like))


@pytest.mark.parametrize("name", [n for n in EVERY_CALL if "out" in inspect.signature(registry.lookup(n)).parameters])
def test_out_of_any_layout_is_filled_and_a_bad_one_left_alone(name):
    op, arguments = registry.lookup(name), EVERY_CALL[name]
    want = as_tuple(op(*arguments))
    for layout in LAYOUTS.values():
        outs = tuple(layout(np.zeros_like(x)) for x in want)
        got = op(*arguments, out=outs if len(outs) > 1 else outs[0])
        assert all(ours is given for ours, given in zip(as_tuple(got), outs, strict=True))
        assert_same(outs, tuple(want))
    outs = tuple(np.ones((*x.shape, 2), x.dtype) for x in want)
    with pytest.raises(ValueError, match="shape"):
        op(*arguments, out=outs if len(outs) > 1 else outs[0])
    assert all((out == 1).all() for out in outs)


@pytest.mark.parametrize("name", [name for name in EVERY_CALL if hasattr(np, name)])
def test_subclasses_and_other_dtypes_behave_as_in_numpy(name):
    class Tagged(np.ndarray):
        pass

    def retyped(dtype):
        return lambda x: x.astype(dtype) if x.shape in (A.shape, ROW.shape) else x

    for convert in (lambda x: x.view(Tagged), retyped(np.longdouble), retyped(complex), np.ndarray.tolist):
        arguments = converted(EVERY_CALL[name], convert)
        try:
            want = getattr(np, name)(*arguments)
        except (TypeError, AttributeError, np.exceptions.ComplexWarning):
            continue
        for ours, theirs in zip(as_tuple(getattr(engine, name)(*arguments)), as_tuple(want), strict=True):
            assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
            if "partition" not in name:
                np.testing.assert_array_equal(ours, theirs)


def test_masks_fields_and_strings_go_to_numpy():
    masked = np.ma.array([3.0, 1.0, 2.0], mask=[False, True, False])
    assert engine.sort(masked).mask.tolist() == [False, False, True]
    assert engine.take(masked, [1]).mask.tolist() == [True]
    assert engine.argsort(np.array([(2, 1), (1, 2)], "i4,i4"), order="f1").tolist() == [0, 1]
    assert engine.concatenate((["b"], ["aa"])).tolist() == ["b", "aa"]


REFUSALS = [
    *[(name, AxisError, (A,), {"axis": 2}) for name in ("sort", "argsort", "median", "nanmedian", "mode")],
    *[(name, AxisError, (A, 1), {"axis": -3}) for name in ("partition", "topk", "kthvalue", "take", "quantile")],
    *[(name, AxisError, ([A, A], 3), {}) for name in ("concatenate", "stack", "aten.cat")],
    *[(name, ValueError, (A, 7), {}) for name in ("partition", "argpartition", "topk", "kthvalue", "quantile")],
    *[(name, ValueError, ([A, A.T],), {}) for name in ("concatenate", "aten.cat", *_STACKS)],
    *[(name, ValueError, ([],), {}) for name in ("concatenate", "vstack")],
    ("sort", AxisError, (np.array(1.0),), {}),
    ("sort", ValueError, (A,), {"kind": "bubble"}),
    ("argsort", ValueError, (A,), {"kind": "stable", "stable": True}),
    ("partition", TypeError, (A, 1.0), {}),
    ("topk", TypeError, (A, 1), {"dim": 0, "axis": 0}),
    ("topk", TypeError, (A * 1j, 1), {}),
    ("mode", ValueError, (A[:, :0],), {}),
    ("median", ValueError, (A, (0, 0)), {}),
    ("percentile", ValueError, (A, np.nan), {}),
    ("quantile", IndexError, (A[:0], 0.5), {}),
    ("quantile", ValueError, (A, 0.5), {"method": "median"}),
    ("quantile", ValueError, (A, 0.5), {"weights": A}),
    ("quantile", TypeError, (A, 0.5), {"weights": ROW, "method": "inverted_cdf"}),
    ("aten.quantile", ValueError, (A, 0.5), {"interpolation": "hazen"}),
    ("searchsorted", ValueError, (A, 1), {}),
    ("searchsorted", ValueError, (ROW, 1, "middle"), {}),
    ("searchsorted", ValueError, (ROW, 1), {"sorter": [0]}),
    ("searchsorted", TypeError, (ROW, 1), {"sorter": ROW}),
    ("aten.searchsorted", ValueError, (A, A.T), {}),
    ("digitize", ValueError, (A, [1, 3, 2]), {}),
    ("bincount", ValueError, ([1, -1],), {}),
    ("bincount", ValueError, ([2**63 - 1],), {}),
    ("bincount", ValueError, ([1], [1, 2]), {}),
    ("histogram", ValueError, (A, 0), {}),
    ("histc", ValueError, (A, 3, 2, 1), {}),
    ("histc", ValueError, (np.array([np.inf, 0]),), {}),
    ("take", IndexError, (A[:0], [0], 0), {"mode": "wrap"}),
    ("take_along_axis", IndexError, (A, A), {}),
    ("take_along_axis", IndexError, (A, PICKS[:3]), {}),
    ("gather", ValueError, (A[:2], 1, PICKS), {}),
    ("gather", IndexError, (A, 1, -1 - PICKS), {}),
    ("index_select", ValueError, (A, 0, PICKS), {}),
    ("masked_select", TypeError, (A, A), {}),
    ("masked_select", ValueError, (A, A.T > 0), {}),
    ("nonzero", ValueError, (np.array(1),), {}),
    ("concatenate", TypeError, ([A],), {"dtype": int}),
    ("diag", ValueError, (A[None],), {}),
    ("narrow_copy", ValueError, (A, 0, 3, 2), {}),
]


@pytest.mark.parametrize(("name", "exception", "arguments", "keywords"), REFUSALS)
def test_invalid_calls_are_refused_by_name(name, exception, arguments, keywords):
    with pytest.raises(exception, match=name.removeprefix("aten.")):
        registry.lookup(name)(*arguments, **keywords)


@pytest.mark.parametrize("name", [name for name in EVERY_CALL if name.startswith("aten.") and name != "aten._mode"])
def test_aten_overloads_agree_with_pytorch(name):
    torch = pytest.importorskip("torch")
    want = getattr(torch.ops.aten, name[5:])(*converted(EVERY_CALL[name], lambda x: torch.tensor(x.copy())))
    for ours, theirs in zip(as_tuple(registry.lookup(name)(*EVERY_CALL[name])), as_tuple(want), strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), rtol=1e-14, strict=True)
