"""The iterator: what it builds, and its results beside NumPy's on random shapes, strides, dtypes and overlaps."""

import math
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.lib.stride_tricks import as_strided

import engine
from engine import TensorIteratorBase
from tests.checks import assert_same, flags_of, outcome
from tests.samples import ALL, BFLOAT16, LAYOUTS

DTYPES = st.sampled_from([dtype for dtype in ALL if dtype != BFLOAT16])
SEEDS = st.integers(0, 2**32)


def small_values(rng, shape, dtype):
    return rng.integers(0, 50, shape).astype(dtype)


def scrambled(rng, shape, dtype):
    """An array whose axes lie in any order, each with any step, and maybe unaligned or byte-swapped."""
    order, steps = rng.permutation(len(shape)), rng.choice([1, 1, 1, 1, -1, 2, -3], len(shape))
    stored = [shape[axis] * abs(steps[axis]) + rng.integers(0, 2) for axis in order]
    dtype = dtype.newbyteorder() if rng.random() < 0.15 else dtype
    memory = np.zeros(math.prod(stored) * dtype.itemsize + 1, np.uint8)
    array = np.ndarray(stored, dtype, memory, offset=int(rng.random() < 0.15)).transpose(np.argsort(order))
    array = array[(..., *(slice(None, None, step) for step in steps))][(..., *(slice(length) for length in shape))]
    array[...] = small_values(rng, shape, dtype)
    return array


def long_strides(array):
    return [stride for stride, length in zip(array.strides, array.shape, strict=True) if length > 1 and array.size]


@st.composite
def broadcast_shapes(draw, count):
    base = draw(st.lists(st.sampled_from([0, 1, 2, 3, 3, 5, 9, 17, 70, 300, 1100]), max_size=5))
    while math.prod(length or 1 for length in base) > 100_000:
        base.pop()
    shapes = [[draw(st.sampled_from([length, length, 1])) for length in base] for _ in range(count)]
    return [tuple(shape[draw(st.sampled_from([0, 0, 1, 2])) :]) for shape in shapes]


@pytest.mark.per_target
@given(broadcast_shapes(2), DTYPES, DTYPES, st.sampled_from("KKKCFA"), st.integers(1, 3), SEEDS)
def test_new_results_have_numpy_s_values_and_layout(shapes, first, second, order, threads, seed):
    rng = np.random.default_rng(seed)
    a, b = scrambled(rng, shapes[0], first), scrambled(rng, shapes[1], second)
    want = np.add(a, b, order=order)
    iterator = TensorIteratorBase(engine.add, a, b, order=order)
    with engine.threads(threads):
        iterator.for_each(grain=100)
    described = engine.add(engine.meta.like(a), engine.meta.like(b), order=order)
    for got in (engine.add(a, b, order=order), iterator.outputs[0]):
        assert_same(got, want)
        assert long_strides(got) == long_strides(want)
        assert got.strides == described.strides


@pytest.mark.per_target
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@given(broadcast_shapes(3), DTYPES, DTYPES, DTYPES, st.sampled_from([None, 0.0, 0.003, 0.5, 0.995, 1.0]), SEEDS)
def test_out_and_where_change_what_numpy_changes(shapes, first, second, result, density, seed):
    rng = np.random.default_rng(seed)
    a, b, mask = (scrambled(rng, *pair) for pair in zip(shapes, (first, second, np.dtype(bool)), strict=True))
    mask[...] = rng.random(mask.shape) < (density or 0)
    where = True if density is None else mask
    shape = np.broadcast_shapes(*shapes)
    out, want = (scrambled(np.random.default_rng(seed), shape, result) for _ in range(2))
    np.add(a, b, out=want, where=where, casting="unsafe")
    TensorIteratorBase(engine.add, a, b, out=out, where=where, casting="unsafe").for_each(grain=200)
    assert_same(out, want)
    assert np.count_nonzero(out.base) == np.count_nonzero(want.base)  # the gaps between elements are untouched


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "f4", "f8", "c16"])
def test_where_with_runs_of_any_length(dtype, rng):
    for run, size in [(1, 63), (1, 9001), (20, 9001), (47, 9001), (49, 9001), (159, 9001), (161, 9001)]:
        a, b, out = small_values(rng, (3, size), dtype)
        mask = ((np.arange(size) // run % 2 == 0) * rng.integers(1, 256, size)).astype("u1").view(bool)
        for second in (b, b[0], b[::-1]):
            want = np.where(mask, a + second, out).astype(dtype)
            assert_same(engine.add(a, second, out=out.copy(), where=mask), want)
        assert_same(engine.equal(a, b, out=np.ones(size, bool), where=mask), np.where(mask, a == b, True))
        own = mask.copy()
        assert engine.equal(a, b, out=own, where=own).tolist() == (mask & (a == b)).tolist()


@given(hnp.array_shapes(max_dims=3, max_side=40), st.sampled_from(["u1", "i4", "i8"]), SEEDS)
def test_overlap_acts_as_if_the_inputs_were_copied(shape, dtype, seed):
    rng = np.random.default_rng(seed)
    memory = small_values(rng, [2 * max(shape) + 2] * len(shape), dtype)

    def view():
        starts, steps = rng.integers(0, 3, len(shape)), rng.choice([1, 1, -1, 2], len(shape))
        array = memory.transpose(rng.permutation(len(shape)) if rng.random() < 0.3 else None)
        array = array[tuple(slice(start, None) for start in starts)][tuple(slice(None, None, step) for step in steps)]
        return array[tuple(slice(length) for length in shape)]

    out, a, b = view(), view(), view()
    b = [b, b[:1], b[(0,) * len(shape) + (...,)], out][rng.integers(4)]
    want = a.copy() - b.copy()
    assert_same(engine.subtract(a, b, out=out), want)


def test_overlap_across_item_sizes_masks_and_outputs():
    memory = np.arange(4000, dtype=np.int32)
    want = memory[:2000].astype(np.int64) + 1
    assert_same(engine.add(memory[:2000], 1, out=memory.view(np.int64)), want)

    z = np.arange(3000) * (3 + 4j)
    assert_same(engine.absolute(z, out=z.real), np.arange(3000) * 5.0)

    flags = np.arange(3000) % 3 == 0
    want = np.where(flags[:-1], ~flags[1:], flags[1:])
    assert_same(engine.logical_not(flags[1:], out=flags[1:], where=flags[:-1]), want)

    a, b = np.arange(100, 3100), np.arange(1, 3001)
    want = np.divmod(a, b)
    assert_same(engine.divmod(a, b, out=(b, a)), want)


def test_an_output_that_overlaps_itself_keeps_its_last_write():
    memory = np.zeros(1)
    out = as_strided(memory, (300_000,), (0,))
    engine.add(out, np.arange(300_000.0), out=out)
    assert memory[0] == 299_999


def test_dimensions_are_reordered_and_coalesced():
    a = np.zeros((4, 5, 6))
    assert TensorIteratorBase(engine.add, a, a).shape == (120,)
    assert TensorIteratorBase(engine.add, a.transpose(1, 2, 0), 1).shape == (120,)
    assert TensorIteratorBase(engine.negative, a[::-1, ::-1, ::-1], out=a.copy()[::-1, ::-1, ::-1]).path == "contiguous"
    iterator = TensorIteratorBase(engine.add, a, np.zeros(6, np.float32))
    assert (iterator.shape, iterator.ndim, iterator.size) == ((6, 20), 2, 120)
    assert iterator.strides == ((8, 48), (8, 48), (4, 0))
    assert iterator.dtypes == (np.dtype(float),) * 3


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("step", [-1, 0, 1])
def test_each_path_on_both_sides_of_its_thresholds(dtype, step, rng):
    size = np.dtype(dtype).itemsize
    short, buffer, tile = 512 // size + step, 8192 // size + step, 2048 // size + step

    def values(*shape):
        return small_values(rng, shape, dtype)

    cases = [
        ("contiguous", values(16384 + step), values(16384 + step)),
        ("buffered", values(2 * buffer)[::2], values(buffer)),
        ("buffered", values(3, 2 * buffer)[:, ::2], values(3, 1)),
        ("gathered" if step < 0 else "rows", values(50, short), values(short)),
        ("rows", values(3, 16384 + step), values(3, 1)),
        ("gathered", values(buffer, 3), values(3)),
        ("gathered", values(buffer, 2, 3), values(buffer, 1, 3)),
        ("tiled", values(64 + step, tile), values(tile, 64 + step).T),
        ("tiled", values(3, 70_000), values(70_000, 3).T),
        ("tiled", values(21, 3, tile), values(tile, 3, 21).T),
    ]
    for path, a, b in cases:
        assert TensorIteratorBase(engine.subtract, a, b).path == path
        assert_same(engine.subtract(a, b), a - b)
        assert_same(engine.subtract(a, a[..., ::-1].copy(), out=np.empty_like(a, order="F")), a - a[..., ::-1])
    assert TensorIteratorBase(engine.add, a, b, where=a > 3).path == "masked"


@pytest.mark.per_target
@pytest.mark.parametrize("rows", [511, 512, 513])
def test_rows_that_are_read_ahead_give_what_a_dense_copy_gives(rows, rng):
    a, b = rng.normal(size=(2, rows, 300))[..., 3:259]
    for op, *operands in [
        (engine.sin, a[::-1]),
        (engine.hypot, a, b),
        (engine.arctan2, a[:, :1], b[0]),
        (engine.power, a, 2.0),
        (engine.clip, a, b, b[0]),
    ]:
        assert TensorIteratorBase(op, *operands).path == "rows"
        assert_same(op(*operands), op(*[np.broadcast_to(x, a.shape).copy() for x in operands]))


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "c16"])
@pytest.mark.parametrize("nbytes", [4080, 4096, 8176, 8192, 16368, 16384, 20000])
def test_a_long_run_may_start_anywhere_in_a_cache_line(dtype, nbytes, rng):
    def at(offset, values):
        memory = np.empty(nbytes + 128, np.uint8)
        placed = memory[-memory.ctypes.data % 64 + offset :][:nbytes].view(dtype)
        placed[:] = values
        return placed

    x, y = small_values(rng, (2, nbytes // np.dtype(dtype).itemsize), dtype)
    for first, second in [(0, 0), (16, 16), (48, 48), (16, 32), (8, 8), (1, 1)]:
        a, b = at(first, x), at(second, y)
        assert_same(engine.equal(a, b), x == y)
        assert_same(engine.add(a, b, out=a), x + y)
        assert_same(engine.multiply(b, 3, out=a), y * 3)
    if dtype[0] == "f":
        a = at(16, 1)
        a[0] = 0
        assert flags_of(engine.log, a, out=a) == {"divide by zero"}


@pytest.mark.parametrize("size", [1, 1023, 1024, 1025, 32767, 32768, 32769])
def test_sizes_around_the_short_cut_and_the_first_thread(size):
    a = np.arange(float(size))
    for _ in range(2):  # the second call may take the short cut
        assert_same(engine.multiply(a, a), a * a)
        assert_same(engine.multiply(a, 2.5, out=np.empty(size)), a * 2.5)


@pytest.mark.parametrize("shape", [(2**19 - 1,), (2**19,), (3, 2**18 + 1), (1800, 301)])
def test_buffers_grow_for_large_operands(shape, rng):
    a, b = rng.random(shape, "f4"), rng.random((*shape[:-1], 2 * shape[-1] + 1))[..., 1::2]
    assert_same(engine.add(a, b, out=np.empty(shape, ">f8")[..., ::-1]).astype(float), a + b)


@pytest.mark.per_target
@pytest.mark.parametrize("offset", [0, 1, 2])
def test_outputs_large_enough_to_bypass_the_cache(offset):
    a = np.arange(2**22 + 5.0)
    out = np.zeros(a.size + 3)
    engine.add(a, 1, out=out[offset : offset + a.size])
    assert_same(out, np.concatenate([np.zeros(offset), a + 1, np.zeros(3 - offset)]))


def test_sixty_four_dimensions():
    a = np.arange(64.0).reshape([2] * 6 + [1] * 58).T
    assert_same(engine.add(a, a[..., ::-1]), a + a[..., ::-1])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_temporary_grows_with_the_arrays(layout):
    a, b = LAYOUTS[layout](np.ones((1000, 1000), np.float32)), np.ones(1000, np.int64)
    out = np.empty((1000, 1000), np.complex128)
    tracemalloc.start()
    try:
        engine.add(a, b, out=out)
        engine.add(out.real, 1, out=out.imag)  # interleaved, but apart
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()
    assert (out == 2 + 3j).all()


def test_buffers_add_little_to_the_peak_memory(run_python):
    program = """
        import resource, numpy as np, engine
        a, b, out = np.ones((3000, 3000), "f4"), np.ones((3000, 3000), "i2"), np.ones((3000, 3000))
        engine.add(a[:300].T, b[:, :300], out=out[:, :300])
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        engine.add(a.T, b[::-1], out=out)
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / before)
    """
    assert float(run_python(program)) < 1.02


@pytest.mark.parametrize("limit", [1, 100, 5000])
def test_32bit_parts_fit_the_limit_and_cover_every_element_once(limit):
    a, counts = np.arange(30 * 40.0).reshape(30, 40).T[::-1], np.zeros((40, 30))
    iterator = TensorIteratorBase(engine.add, counts, a + 1, out=counts)
    assert iterator.can_use_32bit_indexing()
    assert not iterator.can_use_32bit_indexing(limit)
    parts = iterator.with_32bit_indexing(limit)
    del iterator
    for part in parts:
        assert part.size <= limit
        assert all(sum((n - 1) * abs(s) for n, s in zip(part.shape, own, strict=True)) <= limit for own in part.strides)
        part.for_each()
    assert_same(counts, a + 1)


def test_the_32bit_limit_counts_elements_and_bytes():
    def fits(length, dtype):
        return TensorIteratorBase(engine.negative, engine.meta.empty(length, dtype)).can_use_32bit_indexing()

    assert fits(2**31 - 1, "i1") and not fits(2**31, "i1")
    assert fits(2**28, "f8") and not fits(2**28 + 1, "f8")
    assert len(TensorIteratorBase(engine.negative, engine.meta.empty(2**30, "f8")).with_32bit_indexing()) == 4


@pytest.mark.large
def test_more_than_2_to_the_31_elements():
    size = 2**31 + 1001
    a = np.zeros(size, np.int8)
    marks = [0, 2**31 - 1, 2**31, size - 1]
    a[marks] = [1, 2, 3, 4]
    for source, where in ((a, marks), (a[::-1], [size - 1 - mark for mark in marks])):
        result = engine.bitwise_xor(source, 8)
        assert result[where].tolist() == [9, 10, 11, 12]
        assert np.count_nonzero(engine.subtract_(result, 8)) == 4
        del result


def test_a_python_function_gets_dense_runs_of_the_promoted_dtype():
    a, b = np.arange(6000, dtype=np.int16).reshape(60, 100).T, np.arange(60, dtype=np.float32)
    seen = set()

    def function(x, y):
        seen.add((x.dtype, y.dtype, threading.get_ident()))
        return x * y

    iterator = TensorIteratorBase("binary_float", a, b)
    iterator.serial_for_each(function)
    assert seen == {(np.dtype("f4"), np.dtype("f4"), threading.get_ident())}
    assert_same(iterator.outputs[0], a * b)

    several = TensorIteratorBase(engine.modf, a)
    several.for_each(lambda x: (x + 1, x - 1), grain=10)
    assert_same(several.outputs, (a + np.float32(1), a - np.float32(1)))


def test_misuse_of_the_iterator_is_refused():
    a = np.ones(5)
    with pytest.raises(ZeroDivisionError):
        TensorIteratorBase("unary", a).for_each(lambda x: 1 / 0)
    with pytest.raises(TypeError, match="needs a function"):
        TensorIteratorBase("unary", a).for_each()
    with pytest.raises(TypeError, match="no data"):
        TensorIteratorBase(engine.exp, engine.meta.like(a)).for_each()
    with pytest.raises(ValueError, match="unknown preset 'unery'"):
        TensorIteratorBase("unery", a)
    assert outcome(TensorIteratorBase, engine.add, a) is TypeError
    assert outcome(TensorIteratorBase, np.add, a, a) is TypeError
    assert outcome(TensorIteratorBase(engine.exp, a).for_each, grain=0) is ValueError
    assert outcome(TensorIteratorBase(engine.exp, a).with_32bit_indexing, 0) is ValueError
