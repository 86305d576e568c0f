"""What every product, factorisation, transform and draw has in common: meta calls, out=, layouts and oracles."""

import functools
import inspect

import numpy as np
import pytest

import engine
from engine._core import registry
from tests.checks import as_tuple, assert_same
from tests.matrices import assert_like, assert_near
from tests.records.linalg import CALLS, sample
from tests.samples import COMPLEX, LAYOUTS, WIDE_FLOATS

DTYPES = WIDE_FLOATS + COMPLEX
NOT_UNIQUE = {"eigh", "linalg_eigh", "symeig", "svd", "linalg_svd", "eig"}
every_op = pytest.mark.parametrize("name", CALLS)


def results(op, arguments, keywords):
    return tuple(x.toarray() if hasattr(x, "toarray") else x for x in as_tuple(op(*arguments, **keywords)))


def converted(convert, arguments):
    return [convert(x) if isinstance(x, np.ndarray) else x for x in arguments]


@every_op
def test_meta_call_describes_the_real_result(name, rng):
    op = registry.lookup(name)
    for dtype in DTYPES:
        arguments, keywords = sample(name, rng, dtype)
        real, described = (
            results(op, arguments, keywords),
            results(op, converted(engine.meta.like, arguments), keywords),
        )
        assert all(isinstance(x, engine.meta.MetaArray) for x in described)
        assert [(x.shape, x.dtype, x.strides) for x in described] == [(x.shape, x.dtype, x.strides) for x in real]


@pytest.mark.per_target
@every_op
def test_any_layout_is_input_and_none_is_changed(name, rng):
    op = registry.lookup(name)
    for dtype in (DTYPES[0], DTYPES[-1], DTYPES[1]):
        arguments, keywords = sample(name, rng, dtype)
        want = results(op, arguments, keywords)
        for layout in LAYOUTS.values():
            moved = converted(layout, arguments)
            assert_like(results(op, moved, keywords), want, 20)
            assert all(np.array_equal(x, y) for x, y in zip(moved, arguments, strict=True) if type(x) is np.ndarray)


@every_op
def test_out_gets_the_result_or_is_refused_and_left_alone(name, rng):
    op = registry.lookup(name)
    assert "out" in inspect.signature(op).parameters
    for dtype in DTYPES[:1] + DTYPES[-1:]:
        arguments, keywords = sample(name, rng, dtype)
        want = results(op, arguments, keywords)
        for layout in ("dense", "fortran", "every second", "unaligned", "byte-swapped"):
            outs = tuple(LAYOUTS[layout](np.ones_like(x)) if x.size > 1 else np.ones(x.shape, x.dtype) for x in want)
            got = op(*arguments, **keywords, out=outs if len(outs) > 1 else outs[0])
            assert all(ours is given for ours, given in zip(as_tuple(got), outs, strict=True))
            assert_same(outs, want)
        outs = (*(np.ones_like(x) for x in want[:-1]), np.ones((*want[-1].shape, 7), want[-1].dtype))
        with pytest.raises(ValueError, match=r"shape|dimension"):
            op(*arguments, **keywords, out=outs if len(outs) > 1 else outs[0])
        assert all((out == 1).all() for out in outs)


@every_op
def test_out_may_be_an_input(name, rng):
    op = registry.lookup(name)
    arguments, keywords = sample(name, rng, np.dtype(complex))
    want = results(op, arguments, keywords)
    for index, array in enumerate(arguments):
        if type(array) is np.ndarray and array.dtype == want[0].dtype and want[0].size:
            memory = np.zeros(max(array.size, want[0].size), array.dtype)
            alias, out = memory[: array.size].reshape(array.shape), memory[: want[0].size].reshape(want[0].shape)
            alias[...] = array
            outs = (out, *[None] * (len(want) - 1))
            got = op(*arguments[:index], alias, *arguments[index + 1 :], **keywords, out=outs if outs[1:] else out)
            assert_same(tuple(as_tuple(got)), want)


def numpy_twin(name):
    return functools.reduce(lambda module, part: getattr(module, part, None), name.split("."), np)


SHARED = [name for name in CALLS if numpy_twin(name) and not name.startswith("random")]


@pytest.mark.per_target
@pytest.mark.parametrize("name", SHARED)
def test_numpy_agrees(name, rng):
    for dtype in DTYPES:
        arguments, keywords = sample(name, rng, dtype)
        got, want = registry.lookup(name)(*arguments, **keywords), numpy_twin(name)(*arguments, **keywords)
        if name.rpartition(".")[2] in NOT_UNIQUE:
            assert type(got) is type(want)
            got, want = tuple(map(abs, got)), tuple(map(abs, want))
        assert_like(got, want.real if name == "linalg.cond" else want)  # which is complex in NumPy 2.1


class Tagged(np.ndarray):
    pass


@pytest.mark.parametrize("name", SHARED)
def test_subclasses_and_other_dtypes_go_to_numpy(name, rng):
    arguments, keywords = sample(name, rng, np.dtype(float))
    for convert in (lambda x: x.view(Tagged), lambda x: x.astype(np.longdouble), np.ndarray.tolist):
        given = converted(convert, arguments)
        try:
            want = numpy_twin(name)(*given, **keywords)
        except TypeError:
            with pytest.raises(TypeError):
                registry.lookup(name)(*given, **keywords)
        else:
            got = registry.lookup(name)(*given, **keywords)
            assert [(type(x), x.dtype) for x in as_tuple(got)] == [(type(x), x.dtype) for x in as_tuple(want)]


def aten_overloads(name):
    names = [spelled for overload in registry.lookup(name)._spec.overloads for spelled in overload[0]]
    return [spelled[5:] for spelled in names if spelled.startswith("aten.") and not spelled.endswith("_")]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [name for name in CALLS if aten_overloads(name) and "{'rng" not in str(CALLS[name])])
def test_torch_agrees(name, rng):
    torch = pytest.importorskip("torch")
    for spelled in aten_overloads(name):
        if not hasattr(torch.ops.aten, spelled) or "spmm" in spelled or spelled == "sspaddmm":
            continue  # dropped since PyTorch 1.8, or sparse; tests/ops/linalg/test_linalg.py and test_sparse.py have these
        for dtype in DTYPES[3:] if spelled.startswith("_fft_c") else DTYPES[1::2]:
            arguments, keywords = sample(name, rng, dtype)
            want = as_tuple(getattr(torch.ops.aten, spelled)(*converted(torch.from_numpy, arguments), **keywords))
            for ours, theirs in zip(as_tuple(getattr(engine.aten, spelled)(*arguments, **keywords)), want, strict=True):
                theirs = theirs.resolve_conj().numpy()
                if theirs.dtype.kind == "i":
                    assert_same(ours, theirs)
                elif spelled not in NOT_UNIQUE:
                    assert_near(ours, theirs, 500)
                else:
                    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
                    assert_near(abs(ours)[..., :3, :3], abs(theirs)[..., :3, :3], 500)


def test_eigenvalues_of_entries_far_apart_in_size():
    assert sorted(engine.linalg.eigvals(np.diag([1e30, 1e-305])).real) == [1e-305, 1e30]
    np.testing.assert_allclose(np.sort(engine.linalg.eigvals([[0, 1e100], [1e-250, 0]])), [-1e-75, 1e-75], 1e-14)
    np.testing.assert_allclose(np.sort(engine.linalg.eigvals([[0, 1e200], [1e-10, 0]])), [-1e95, 1e95], 1e-14)


def test_a_small_vdot_is_as_silent_as_numpy_s():
    with np.errstate(all="raise"):
        assert np.isnan(engine.vdot(np.array([np.inf, 1]), np.array([0.0, 1])))
        assert engine.vdot(np.full(9, 1e200), np.full(9, 1e200)) == np.inf
