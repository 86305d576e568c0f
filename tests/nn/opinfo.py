"""Compare the layers of a transformer with PyTorch on its own OpInfo samples.

Importing those changes seeds, warnings and Hypothesis' settings, so this runs in a process of its own.
"""

import operator

import numpy as np
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_map_only

import engine
from tests.checks import as_tuple

FUNCTIONAL = ["layer_norm", "rms_norm", "group_norm", "normalize", "embedding", "one_hot", "dropout"]
NAMES = {f"nn.functional.{name}": f"nn.{name}" for name in [*FUNCTIONAL, "scaled_dot_product_attention"]}
NAMES |= {name: f"nn.{name}" for name in ("softmax", "log_softmax")}
NAMES |= {name: f"aten.{name}" for name in ("native_layer_norm", "native_group_norm")}


def run(name, args, kwargs):
    args = args[::-1] if name == "nn.embedding" else args  # its samples have the weight first
    args, kwargs = tree_map_only(torch.Tensor, lambda x: x.numpy().copy(), (args, kwargs))
    return operator.attrgetter(name)(engine)(*args, **kwargs)


def assert_agree(got, want, about):
    for ours, theirs in zip(as_tuple(got), as_tuple(want), strict=True):
        if theirs is None:
            assert ours is None, about
        else:
            error = 1e-4 if theirs.dtype == torch.float32 else 1e-10
            np.testing.assert_allclose(ours, theirs.numpy(), error, error, err_msg=about, strict=True)


def check_dropout(x, got, about, p=0.5, training=True):
    """The two libraries draw other numbers, so each element may be dropped or not."""
    is_kept = torch.from_numpy(np.asarray(got != 0))
    assert_agree(got, x if not (training and p) else x * 0 if p == 1 else x * is_kept / (1 - p), about)


def check_backward(name, args, results, about):
    (out, *saved), x = results, args[0]
    if name == "native_layer_norm":
        shape, weight, bias = args[1:4]
        given = (torch.randn_like(out), x, shape, *saved, weight, bias)
    else:
        weight, bias = args[1:3]
        given = (torch.randn_like(out), x.contiguous(), *saved, weight, *args[3:7])
    given = (*given, [True, weight is not None, weight is not None and bias is not None])
    want = getattr(torch.ops.aten, f"{name}_backward")(*given)
    assert_agree(run(f"aten.{name}_backward", given, {}), want, about)


def check_sample(info, sample):
    args, kwargs, about = (sample.input, *sample.args), sample.kwargs, f"{info.name}: {sample.summary()}"
    kwargs = {key: value for key, value in kwargs.items() if key != "dropout_p"}  # the draws would differ
    got = run(NAMES[info.name], args, kwargs)
    if info.name.endswith("dropout"):
        check_dropout(sample.input, got, about, **kwargs)
        return
    assert_agree(got, want := info.op(*args, **kwargs), about)
    if info.name.startswith("native") and sample.input.numel() and sample.input.dtype == torch.float64:
        check_backward(info.name, args, want, about)


def check_refusal(info, sample):
    try:
        run(NAMES[info.name], (sample.input, *sample.args), sample.kwargs)
    except (ValueError, TypeError, IndexError):
        return
    raise AssertionError(f"{info.name} accepts {sample.summary()}")


def check_all():
    """Check every sample and every wrong input, and return the names of the ops that have samples."""
    checked = set()
    for info in op_db:
        if info.name in NAMES and not info.variant_test_name:
            for dtype in [torch.int64] if info.name.endswith("one_hot") else [torch.float64, torch.float32]:
                for sample in info.reference_inputs("cpu", dtype):
                    check_sample(info, sample)
                    checked.add(info.name)
            for wrong in info.error_inputs("cpu") if info.error_inputs_func else ():
                check_refusal(info, wrong.sample_input)
    return checked
