"""Generated loops against the eager calls and the interpreter: bits, floating-point errors and memory accesses."""

import itertools

import numpy as np
import pytest

from engine._core import registry
from engine._fuse.codegen import complexes, formulas, kernels
from engine._fuse.codegen.launch import Layout
from tests.fuse.stages import (
    BINARY,
    COMPLEX_OPS,
    GENERATED,
    OTHERS,
    TARGETS,
    UNARY,
    WITH_COMPLEX,
    Trace,
    assert_bits,
    assert_like_eager,
    hard_values,
    launchers,
    random_trace,
    run,
    with_errors,
)
from tests.fuzz.guards import guarded
from tests.samples import BOOL, COMPLEX, INTEGERS, LAYOUTS, WIDE_FLOATS, random_values

needs_generator = pytest.mark.skipif(not TARGETS, reason="no code is generated here")
each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
SHAPES = [(3,), (64,), (65,), (127,), (1500,), (9000,), (7, 12), (300, 3), (5, 70), (3, 1101), (4, 30, 17), (3, 4, 130)]


def is_generated(stage):
    return [len(each) > 0 for each in launchers(stage)] == [True]


def check_op(name, dtypes, target, rng, *constants, dtype=None):
    """Check one op in lanes of its own width and beside wider ones. Return whether it is generated."""
    pools = [hard_values(each) for each in dtypes]
    grid = [each.ravel() for each in np.meshgrid(*pools[:2])]
    grid += [rng.choice(pool, len(grid[0])) for pool in pools[2:]]
    arrays = [np.concatenate([each, random_values(rng, each.dtype, 67)]) for each in grid]
    for wider in (None, np.int32, np.int64):
        trace = Trace()
        outputs = [trace.apply(name, *map(trace.argument, arrays), *constants, dtype=dtype)]
        if wider:
            outputs.append(-trace.argument(np.arange(len(arrays[0]), dtype=wider)))
        stage = assert_like_eager(trace, outputs, target)
        if not wider:
            alone = stage
    if any(each in WIDE_FLOATS for each in dtypes):  # each value by itself, so that no error hides behind another
        op, keywords = registry.lookup(name), {"dtype": dtype, "casting": "unsafe"} if dtype else {}
        # Beside a zero, the compiled logical_and may never look at a signalling NaN.
        for values in itertools.product(pools[0], *(pool[[0, 21, 24, 25]] for pool in pools[1:2])):
            if name == "logical_and" and 0 in values:
                continue
            inputs = [np.full(17, value) for value in (*values, values[-1], values[-1])[: len(dtypes)]]
            assert with_errors(alone.op, *inputs)[1] == with_errors(op, *inputs, *constants, **keywords)[1], values
    return is_generated(alone)


def test_every_formula_is_listed():
    assert {*UNARY, *BINARY, *OTHERS, "_astype", "_copyto"} == {*formulas._FORMULAS}
    assert {*COMPLEX_OPS, "_astype", "_copyto"} == {*complexes.FORMULAS, *complexes.PRODUCTS}


@each_target
@pytest.mark.parametrize("name", UNARY + BINARY + OTHERS)
def test_an_op_has_the_bits_and_errors_of_its_loop(name, target, rng):
    op, generated = registry.lookup(name), set()
    for dtype in GENERATED:
        dtypes = [*BOOL, dtype, dtype] if name == "where" else [dtype] * op.nin
        if any(loop.dtypes[: op.nin] == tuple(each.name for each in dtypes) for loop in op._spec.loop_specs()):
            if check_op(name, dtypes, target, rng):
                generated.add(dtype)
            else:
                assert dtype.kind not in formulas._FORMULAS[name][0] or (name.endswith("shift") and dtype.itemsize < 4)
    assert generated


@each_target
@pytest.mark.parametrize("source", GENERATED, ids=str)
def test_casts(source, target, rng):
    for dtype in GENERATED + COMPLEX:
        if not check_op("_astype", [source], target, rng, dtype=dtype):
            assert target.name == "avx2" and {source.name, dtype.name} & {"int64", "uint64", "uint32"}


@each_target
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
def test_complex_ops_and_casts(dtype, target, rng):
    for name in COMPLEX_OPS:
        dtypes = [*BOOL, dtype, dtype] if name == "where" else [dtype] * registry.lookup(name).nin
        assert check_op(name, dtypes, target, rng) == (target.name == "avx512" or name not in complexes.PRODUCTS)
    assert check_op("subtract", [dtype], target, rng, 2 - 0.5j)
    assert all(check_op("_astype", [dtype], target, rng, dtype=other) for other in COMPLEX)
    assert not check_op("square", [dtype], target, rng)


@each_target
@pytest.mark.parametrize("name", complexes.PRODUCTS)
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
def test_the_errors_of_each_complex_product(dtype, name, target):
    op, trace, seen = registry.lookup(name), Trace(), set()
    stage = trace.stage([trace.apply(name, *[trace.argument(np.ones(1, dtype)) for _ in range(op.nin)])], target)
    pool = np.repeat(hard_values(dtype)[:, None], 17, 1)
    for inputs in itertools.product(*[pool, pool[::5]][: op.nin]):
        errors = with_errors(op, *inputs)[1]
        assert with_errors(stage.op, *inputs)[1] == errors, inputs
        seen.add(frozenset(errors))
    assert len(seen) == 4


@each_target
def test_embedded_exponents_and_divisors(target, rng):
    for dtype, exponent in [*itertools.product(WIDE_FLOATS, [2, 0.5, -1]), *itertools.product(INTEGERS, [1, 2, 7])]:
        assert check_op("power", [dtype], target, rng, exponent)
    for dtype, divisor in itertools.product(WIDE_FLOATS, [4, -0.125, 3, 0, 2.0**-140]):
        assert check_op("divide", [dtype], target, rng, divisor)
    assert not check_op("power", WIDE_FLOATS[1:], target, rng, 1.5)
    assert not check_op("power", INTEGERS[:1], target, rng, 0)


@pytest.mark.per_target
@pytest.mark.parametrize("seed", range(24))
def test_random_stages_with_and_without_generated_code(seed):
    rng = np.random.default_rng(seed)
    for shape in SHAPES[seed % 2 :: 2]:
        dtypes = [GENERATED, WIDE_FLOATS, BOOL + INTEGERS[:4], (*BOOL, WIDE_FLOATS[0])][rng.integers(4)]
        dtypes = dtypes if seed < 16 else [WITH_COMPLEX, (COMPLEX[0], WIDE_FLOATS[0])][seed % 3 == 0]
        trace, outputs = random_trace(rng, shape, rng.choice([3, 12, 40]), dtypes)
        layout = LAYOUTS[rng.choice([*LAYOUTS, *["dense", "padded rows"] * 6])]
        for target in [None, *TARGETS]:
            assert_like_eager(trace, outputs, target, lambda array: guarded(layout(array), seed % 4 < 3))  # noqa: B023


@pytest.mark.parametrize("target", [None, *TARGETS])
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c8", "c16"])
def test_every_length_and_alignment_in_place(dtype, target):
    for has_call in (False, True):
        trace = Trace()
        a, b = (trace.argument(np.ones(1, dtype)) for _ in range(2))
        called = a if not has_call else np.maximum(a, 0) if dtype[0] == "c" else np.fmod(a, 127)
        first, second = (b + b if dtype[0] == "c" else b * 2) + a, called - b
        stage = trace.stage([first, second, trace.apply("_astype", a, dtype=a.dtype)], target)
        for length in [*range(1, 140), *range(1150, 1220, 3)]:
            memory = guarded((np.arange(3 * 3 * (length + 1)) % 100).astype(dtype).reshape(3, 3, -1), length % 2)
            if dtype[0] == "c":
                memory.imag = memory.real + 3
            want, (x, y, z) = memory.copy(), memory[..., 1:] if length % 2 else memory[..., :-1]
            (want[..., 1:] if length % 2 else want[..., :-1])[:] = y * 2 + x, x - y, x
            stage.op(*[x if each is a else y for each in stage.inputs], out=(x, y, z))
            assert_bits([memory], [want], length)


@each_target
@pytest.mark.parametrize("dtype", ["?", "u1", "f4", "f8"])
def test_more_values_and_operands_than_registers(dtype, target, rng):
    trace = Trace()
    shapes = [(6, 150)] * 18 + [(6, 1), (150,), (1,)] * 2
    arrays = [trace.argument(random_values(rng, np.dtype(dtype), shape)) for shape in shapes]
    products = [arrays[k % 24] * arrays[k * 7 % 23] + (k + 1 if dtype != "?" else arrays[0]) for k in range(50)]
    masks = [x < arrays[k % 5] for k, x in enumerate(products[:20] + arrays[18:])]
    total = arrays[0]
    for mask, x in zip(itertools.cycle(masks), reversed(products)):
        total = trace.apply("where", mask, total + x, x)
    assert is_generated(assert_like_eager(trace, [total, *products[:5]], target))


@each_target
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
def test_more_complex_values_and_operands_than_registers(dtype, target, rng):
    trace = Trace()
    shapes = [(6, 150)] * 18 + [(6, 1), (150,), (1,)] * 2
    arrays = [trace.argument(random_values(rng, dtype, shape)) for shape in shapes]
    name = "__multiply" if target.name == "avx512" else "subtract"
    terms = [trace.apply(name, arrays[k % 24], arrays[k * 7 % 23]) + complex(k, 1) for k in range(40)]
    assert is_generated(assert_like_eager(trace, [sum(terms[::-1], arrays[0]), *terms[:5]], target))


@each_target
def test_a_run_that_is_too_long_or_too_wide_is_split(target):
    trace = Trace()
    x = total = trace.argument(np.linspace(0, 1, 100))
    terms = [x * (k + 0.5) for k in range(300)]
    for term in terms:
        total = total + np.exp(term) if term is terms[40] else total - term
    assert len(launchers(assert_like_eager(trace, [total], target))) > 3


@pytest.mark.parametrize("target", [None, *TARGETS])
def test_the_most_operands(target, rng):
    trace = Trace()
    terms = [trace.argument(rng.random((5, 40))[:, 1:]) for _ in range(30)]
    outputs = [sum(terms[1:], terms[0]), terms[28] * terms[29], -terms[0]]
    assert_like_eager(trace, outputs[:2], target)
    with pytest.raises(ValueError, match="at most 32 operands, not 33"):
        trace.stage(outputs, target)


def test_nodes_may_share_a_call(rng):
    trace = Trace()
    a, b = trace.argument(rng.random(99)), trace.argument(rng.random(99))
    outputs = [a * b, b * b, trace.apply("modf", a * 9), trace.apply("modf", b * 9)]
    calls = {}
    for node in trace.nodes:
        node.call = calls.setdefault((node.call.op, *node.call.packed), node.call)
    assert_like_eager(trace, outputs, kernels.target())


@each_target
def test_what_a_call_does_not_need_waits_for_the_next_loop(target, rng):
    trace = Trace()
    x = trace.argument(rng.random(5000))
    stage = assert_like_eager(trace, [x * 0.5 * np.tanh(x * x)], target)
    assert [len(each.parts) for each in stage.op._spec.instructions] == [1, 0, 2]


@each_target
def test_a_loop_reads_ahead_where_its_arrays_outnumber_the_calls(target, rng):
    trace = Trace()
    a, b, c = (trace.argument(rng.random(5000)) for _ in range(3))
    stage = assert_like_eager(trace, [(a - b) / c + np.log(c)], target, lambda array: guarded(array, True))
    kernel = stage.op._spec.instructions[-1].what
    assert [kernels._prefetched(kernel, Layout(scalars, 0, 0, False, False)) for scalars in (0, 2)] == [[1, 2], []]


@each_target
def test_what_depends_on_scalars_or_columns_alone(target, rng):
    for shape in [(1,), (9, 1), (200,)]:
        trace = Trace()
        x, small = trace.argument(rng.random((9, 200))), trace.argument(rng.random(shape))
        scaled, rate = x * 3, np.sqrt(small) * 2
        assert_like_eager(trace, [np.exp(rate) * scaled + rate], target)


@pytest.mark.parametrize("target", [None, *TARGETS])
def test_outputs_that_bypass_the_cache(target):
    size, trace = 2**22 + 77, Trace()
    x = trace.argument(np.arange(float(size)))
    outputs = [x * 2 + 1, x < 1000, trace.apply("_astype", x, dtype="f4"), x - 2j]
    stage, memory = trace.stage(outputs, target), [np.empty(size + 9, each.dtype) for each in outputs]
    for offsets in [(0, 0, 0, 0), (1, 1, 1, 1), (3, 0, 2, 4)]:
        out = tuple(each[start : start + size] for each, start in zip(memory, offsets, strict=True))
        assert_bits(run(stage, out=out)[0], [each.value for each in outputs])


@pytest.mark.parametrize("target", TARGETS[-1:] or [None])
@pytest.mark.parametrize("has_call", [False, True])
def test_rows_that_bypass_the_cache(has_call, target):
    trace = Trace()
    x = trace.argument(np.arange(4200.0)[:, None]) - trace.argument(np.arange(1001.0))
    outputs = [trace.apply("nextafter", x, 0.0) if has_call else x * 2, trace.apply("_astype", x, dtype="f4")]
    stage, memory = trace.stage(outputs, target), [np.zeros((4200, 1016), each.dtype) for each in outputs]
    out = tuple(each[:, 3:1004] for each in memory)
    assert_bits(run(stage, out=out)[0], [each.value for each in outputs])
    assert not any(each[:, :3].any() or each[:, 1004:].any() for each in memory)
