"""The layers of a transformer, on both sides of their tiles and in their hard cases."""

import runpy
import tracemalloc
from importlib.util import find_spec

import numpy as np
import pytest

import engine
from engine import aten, nn
from tests.checks import assert_same, python_frames
from tests.conftest import ROOT
from tests.nn.transformer import attended, standardised

attention = nn.scaled_dot_product_attention
both_floats = pytest.mark.parametrize(("dtype", "error"), [("f4", 1e-5), ("f8", 1e-13)])
both_kernels = pytest.mark.parametrize("queries", [2, 96])


@pytest.mark.per_target
@both_floats
@pytest.mark.parametrize(
    ("queries", "keys"),
    [(1, 1), (5, 9), (11, 200), (12, 96), (18, 33), (19, 100), (23, 5), (64, 97), (65, 31), (200, 193), (130, 300)],
)
def test_attention_across_tiles(queries, keys, dtype, error, rng):
    shapes = (4, queries, 70), (2, keys, 70), (1, keys, 67)
    q, k, v = (rng.normal(size=shape).astype(dtype) for shape in shapes)
    bias = 3 * rng.normal(size=(4, queries, keys)).astype(dtype)
    bias[0, 0], bias[1, :, : keys // 2] = -np.inf, -np.inf  # a query sees nothing, and others nothing at first
    for mask in (None, bias, bias > 0, bias[2, 0] > 0):
        for is_causal in (False, True):
            options = {"attn_mask": mask, "is_causal": is_causal, "enable_gqa": True}
            got = attention(q, k, v, **options)
            np.testing.assert_allclose(got, attended(q, k, v, **options), rtol=0, atol=error)
            with engine.threads(1):
                assert_same(attention(q, k, v, **options), got)


@pytest.mark.per_target
@both_kernels
def test_attention_takes_huge_scores_and_keeps_nan_to_its_query(queries, rng):
    q, k, v = (rng.normal(size=(n, 8)) for n in (queries, 150, 150))
    q[1, 3] = np.nan
    got = attention(q, k, v, scale=1e6)
    assert np.isnan(got[1]).all()
    np.testing.assert_allclose(got, attended(q, k, v, scale=1e6), atol=1e-9)


@pytest.mark.per_target
@both_floats
@both_kernels
def test_attention_drops_weights(queries, dtype, error, rng):
    q, k, v = (rng.normal(size=(20, n, 8)).astype(dtype) for n in (queries, 200, 200))
    is_kept = attention(q, k, np.eye(200, dtype=dtype), dropout_p=0.25, rng=3) > 0
    for is_causal in (False, True):
        got, want = (
            attention(q, k, v, None, 0.25, is_causal, rng=3),
            attended(q, k, v, None, is_causal, factors=is_kept),
        )
        np.testing.assert_allclose(got, want / 0.75, rtol=0, atol=error)
    assert not attention(q, k, v, dropout_p=1).any()

    draws = (is_kept - 0.75) / np.sqrt(0.75 * 0.25)
    neighbours = [np.roll(draws, shift, axis) for shift, axis in ((1, 0), (1, 1), (1, 2), (96, 2))]
    for products in (draws, *(draws * each for each in neighbours)):
        assert abs(products.mean()) < 5 * np.sqrt(2 / draws.size)


def test_attention_draws_anew_at_each_call(rng):
    x, ours, theirs = rng.normal(size=(96, 8)), *map(np.random.default_rng, (5, 5))
    results = [attention(x, x, x, dropout_p=0.5, rng=ours) for _ in range(3)]
    assert len({each.tobytes() for each in results}) == 3
    with engine.threads(1):
        for each in results:
            assert_same(attention(x, x, x, dropout_p=0.5, rng=theirs), each)


def test_attention_broadcasts_and_takes_empty_axes(rng):
    q, k, v = rng.normal(size=(3, 1, 7, 4)), rng.normal(size=(2, 9, 4)), rng.normal(size=(9, 5))
    np.testing.assert_allclose(attention(q, k, v), attended(q, k, v), atol=1e-13)
    assert_same(attention(q, k[:, :0], v[:0]), np.zeros((3, 2, 7, 5)))
    np.testing.assert_allclose(attention(q[0, 0, :, :0], k[0, :, :0], v), np.tile(v.mean(0), (7, 1)))


@pytest.mark.parametrize("dropout_p", [0, 0.5])
def test_attention_holds_no_matrix_of_scores(dropout_p):
    x, mask = np.ones((3000, 4), "f4"), np.ones(3000, bool)
    attention(x[:9], x[:9], x[:9], None, dropout_p)
    tracemalloc.start()
    attention(x, x, x, mask, dropout_p, is_causal=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x) ** 2 // 4


@pytest.mark.per_target
@both_floats
@pytest.mark.parametrize("length", [2, 31, 32, 33, 100_000])
def test_norms_lose_nothing_to_a_large_mean(length, dtype, error, rng):
    x = (rng.normal(size=(3, length)) + 1e6).astype(dtype)
    want = standardised(x.astype(float) - 1e6, 1, eps=1e-5)[0]
    np.testing.assert_allclose(nn.layer_norm(x, length), want, rtol=0, atol=error)
    np.testing.assert_allclose(nn.group_norm(x[None], 3)[0], want, rtol=0, atol=error)


@pytest.mark.per_target
def test_squares_of_float32_stay_in_range(rng):
    x = ((rng.normal(size=(2, 1, 45)) + np.array([0, 50])[:, None, None]) * np.logspace(-35, 35, 71)[:, None]).astype(
        "f4"
    )
    for norm in (nn.layer_norm, nn.rms_norm):
        want = standardised(x.astype(float), -1, norm is nn.layer_norm, 0)[0]
        np.testing.assert_allclose(norm(x, 45, eps=0), want, rtol=0, atol=2e-6)
    assert not nn.layer_norm(np.tile(np.float32([[0], [0.1], [3e30]]), 45), 45).any()


def test_gradients_that_are_not_wanted_are_none(rng):
    gradient, x = rng.normal(size=(2, 3, 5))
    _, mean, rstd = aten.native_layer_norm(x, 5, None, None, 1e-5)
    every = aten.native_layer_norm_backward(gradient, x, 5, mean, rstd, np.ones(5), None, [True] * 3)
    for wanted in range(3):
        got = aten.native_layer_norm_backward(gradient, x, 5, mean, rstd, None, None, [n == wanted for n in range(3)])
        assert [each is not None for each in got] == [n == wanted for n in range(3)]
        assert_same(got[wanted], every[wanted])
    assert aten._fused_rms_norm_backward(gradient, x, 5, rstd, None, [True, False])[1:] == (None,)


def test_dropout_draws_at_each_call():
    x, ours, theirs = np.arange(1.0, 100), *map(np.random.default_rng, (5, 5))
    for _ in range(3):
        assert_same(nn.dropout(x, 0.75, rng=ours), np.where(theirs.random(x.shape) >= 0.75, 4 * x, 0))
    assert nn.dropout(x, training=False) is x
    assert nn.dropout(x, 1, inplace=True) is x and not x.any()


def test_lookups_check_their_indices_at_each_call():
    table = np.arange(6).reshape(3, 2)
    for function, other in ((nn.embedding, table), (nn.one_hot, 3)):
        function(np.array([0, 2]), other)
        for wrong in (3, -1):
            with pytest.raises(IndexError, match=f"^{function.__name__}: .* holds {wrong},"):
                function(np.array([0, wrong]), other)
    assert not python_frames(nn.embedding, np.array([0, 2]), table)
    for largest in (1, 4, 2):
        assert_same(nn.one_hot(np.array([0, largest])), np.eye(largest + 1, dtype=np.int64)[[0, largest]])


@pytest.mark.parametrize("function", [nn.softmax, nn.log_softmax])
def test_softmax_takes_axis_or_dim(function, rng):
    x = rng.normal(size=(2, 3, 4))
    assert_same(function(x, axis=-1), function(x, 2))
    with pytest.raises(TypeError, match="dim or axis, not both"):
        function(x, 0, axis=0)


X = np.ones((4, 3, 2))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "layer_norm: normalized_shape", lambda: nn.layer_norm(X, 3)),
        (ValueError, "rms_norm: weight must have shape", lambda: nn.rms_norm(X, 2, np.ones(3))),
        (TypeError, "layer_norm: eps", lambda: nn.layer_norm(X, 2, eps=None)),
        (ValueError, "group_norm: .* multiple of 2", lambda: nn.group_norm(X, 2)),
        (ValueError, "N, C and HxW", lambda: aten.native_group_norm(X, None, None, 4, 3, 1, 3, 0.1)),
        (ValueError, "dropout: p must lie", lambda: nn.dropout(X, 1.5)),
        (ValueError, "one_hot: num_classes", lambda: nn.one_hot([1], 0)),
        (TypeError, "embedding: indices must hold integers", lambda: nn.embedding(X, X[0])),
        (ValueError, "attention: query, key and value", lambda: attention(X, X, X[:, :2])),
        (ValueError, "attention: shapes", lambda: attention(X, X[:2], X[:2])),
        (ValueError, "attention: the 3 heads", lambda: attention(X, X[:3], X[:3], enable_gqa=True)),
        (ValueError, "attention: attn_mask has shape", lambda: attention(X, X, X, X)),
        (TypeError, "attention: attn_mask must hold", lambda: attention(X, X, X, np.ones((3, 3), int))),
    ],
)
def test_bad_arguments_are_named(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_pytorch_s_opinfo_samples_pass(run_python):
    if not all(map(find_spec, ["torch", "expecttest"])):
        pytest.skip("OpInfo needs torch and expecttest")
    assert run_python("from tests.nn import opinfo; print(opinfo.NAMES.keys() - opinfo.check_all())") == "set()"


def test_the_example_s_cache_changes_no_logit(rng):
    """A tiny model with random weights reads a text at once, and in pieces."""
    shapes = {"wte.weight": (11, 8), "wpe.weight": (12, 8), "ln_f.weight": (8,), "ln_f.bias": (8,)}
    layer = {"ln_1": (8,), "attn.c_attn": (8, 24), "attn.c_proj": (8, 8), "ln_2": (8,)}
    for name, shape in (layer | {"mlp.c_fc": (8, 32), "mlp.c_proj": (32, 8)}).items():
        for n in range(2):
            shapes |= {f"h.{n}.{name}.weight": shape, f"h.{n}.{name}.bias": shape[-1:]}
    config = {"n_layer": 2, "n_head": 2, "n_embd": 8, "n_positions": 12, "layer_norm_epsilon": 1e-5}
    example = runpy.run_path(str(ROOT / "examples/generate_text.py"))
    model = example["GPT2"](config, {name: rng.normal(size=shape) for name, shape in shapes.items()})
    tokens, logits = zip(*model.generate([3, 1, 4], 8), strict=True)
    text = [3, 1, 4, *tokens[:-1]]
    for pieces in ([text], [text[:4], text[4:]]):
        model.length = 0
        states = np.concatenate([model.read(piece) for piece in pieces])
        np.testing.assert_allclose(model.logits(states)[2:], logits, atol=1e-10)
