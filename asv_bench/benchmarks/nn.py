"""The neural-network ops beside PyTorch's, in float32. The images are those of an early layer of a ResNet."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

import engine

from .common import Timed, bind, values

PEERS = ["engine", "torch"]
LAYOUTS = ["channels first", "channels last"]
IMAGES = (8, 64, 56, 56)


def floats(*shape: int) -> np.ndarray:
    return values(shape, "float32", -3, 3)


def images(layout: str, shape: tuple[int, ...] = IMAGES) -> np.ndarray:
    x = floats(*shape)
    return x if layout == LAYOUTS[0] else np.moveaxis(np.moveaxis(x, 1, -1).copy(), -1, 1)


class _Timed(Timed):
    def prepare(self, library: str, name: str, *arguments: Any) -> None:
        self.call = bind(library, f"nn.{name}" if library == "engine" else f"nn.functional.{name}", *arguments)

    def time_call(self, *_: object) -> None:
        self.call()


class Activations(_Timed):
    params = (["relu", "silu", "softplus", "elu", "gelu"], PEERS)
    param_names = ("op", "library")

    def setup(self, op: str, library: str) -> None:
        self.prepare(library, op, floats(*IMAGES))


class Losses(_Timed):
    params = (["smooth_l1_loss", "binary_cross_entropy", "cross_entropy"], PEERS)
    param_names = ("op", "library")

    def setup(self, op: str, library: str) -> None:
        x = values((2048, 1000), "float32")
        self.prepare(library, op, x, values(2048, "int64") % 1000 if op == "cross_entropy" else x[::-1].copy())


class _OnImages(_Timed):
    """A case is the shape of the images, an op, and its other arguments."""

    cases: dict[str, tuple[Any, ...]]
    param_names = ("case", "layout", "library")

    def setup(self, case: str, layout: str, library: str) -> None:
        shape, name, *arguments = self.cases[case]
        self.prepare(library, name, images(layout, shape), *arguments)


class Pooling(_OnImages):
    cases = {  # noqa: RUF012
        "max 3x3 by 2": (IMAGES, "max_pool2d", 3, 2, 1),
        "max with indices": (IMAGES, "max_pool2d", 3, 2, 1, 1, False, True),
        "max 4x4 by 2": (IMAGES, "max_pool2d", 4, 2, 1),  # 3x3 is the largest square that slides over the source
        "average 2x2": (IMAGES, "avg_pool2d", 2),
        "global average": (IMAGES, "adaptive_avg_pool2d", 1),
        "max 1-D": ((8, 64, 4000), "max_pool1d", 2),
    }
    params = (list(cases), LAYOUTS, PEERS)


class Interpolation(_OnImages):
    cases = {  # noqa: RUF012
        "nearest x2": (IMAGES, "interpolate", None, 2),
        "bilinear x2": (IMAGES, "interpolate", None, 2, "bilinear"),
        "bicubic 720p to 448": ((1, 3, 720, 1280), "interpolate", (448, 448), None, "bicubic"),
    }
    params = (list(cases), LAYOUTS, PEERS)


class Thumbnails(_Timed):
    params = (LAYOUTS, PEERS)
    param_names = ("layout", "library")

    def setup(self, layout: str, library: str) -> None:
        photo = (images(layout, (1, 3, 720, 1280)) * 40 + 128).astype(np.uint8)
        self.prepare(library, "interpolate", photo, (224, 224), None, "bilinear", None, None, True)


class Images(_OnImages):
    cases = {  # noqa: RUF012
        "reflection pad": (IMAGES, "pad", (2, 2, 2, 2), "reflect"),
        "batch_norm": (IMAGES, "batch_norm", None, None, None, None, True),
    }
    params = (list(cases), LAYOUTS, PEERS)


class Convolution(_Timed):
    # Filters, channels in a group, kernel, stride and groups. Two lie on either side of the direct kernel's limit.
    cases = {  # noqa: RUF012
        "3x3": (64, 64, 3, 1, 1),
        "1x1": (128, 64, 1, 1, 1),
        "3x3 by 2": (128, 64, 3, 2, 1),
        "groups of 4": (64, 4, 3, 1, 16),
        "depthwise": (64, 1, 3, 1, 64),
        "depthwise x4": (256, 1, 3, 2, 64),
        "depthwise x5": (320, 1, 3, 2, 64),
    }
    params = (list(cases), ["forward", "backward"], LAYOUTS, PEERS)
    param_names = ("case", "direction", "layout", "library")

    def setup(self, case: str, direction: str, layout: str, library: str) -> None:
        filters, channels, kernel, stride, groups = self.cases[case]
        x, w, window = (
            images(layout),
            floats(filters, channels, kernel, kernel),
            ([stride] * 2, [kernel // 2] * 2, [1, 1]),
        )
        self.prepare(library, "conv2d", x, w, None, *window, groups)
        if direction == "backward":
            aten = engine.aten if library == "engine" else importlib.import_module("torch").ops.aten
            arrays = (self.call(), *self.call.args[:2])  # type: ignore[attr-defined]
            options = ([filters], *window, False, [0, 0], groups, [True] * 3)
            self.call = lambda: aten.convolution_backward(*arrays, *options)


class DeepConvolution(_Timed):
    """256 filters, on either side of the number of positions from which vectors run along the filters."""

    params = ([11, 12], PEERS)
    param_names = ("side", "library")

    def setup(self, side: int, library: str) -> None:
        self.prepare(library, "conv2d", floats(8, 256, side, side), floats(256, 256, 3, 3), None, 1, 1)


class Linear(_Timed):
    params = ([1, 32, 512], [128, 1024], PEERS)
    param_names = ("rows", "features", "library")

    def setup(self, rows: int, features: int, library: str) -> None:
        self.prepare(library, "linear", floats(rows, features), floats(features, features), floats(features))


class EmbeddingBag(_Timed):
    """The table is far larger than the second-level cache, as real ones are."""

    params = ([16, 64, 300], PEERS)
    param_names = ("width", "library")

    def setup(self, width: int, library: str) -> None:
        self.prepare(library, "embedding_bag", values((4096, 32), "int64") % 10**5, floats(10**5, width))


class Transformer(_Timed):
    """The layers of GPT-2's smallest size, on 8 texts of 512 tokens."""

    params = (["layer_norm", "rms_norm", "group_norm", "normalize", "embedding", "dropout"], PEERS)
    param_names = ("op", "library")

    def setup(self, op: str, library: str) -> None:
        if op == "embedding":
            self.prepare(library, op, values((8, 512), "int64") % 30000, floats(30000, 768))
        else:
            rest = {"group_norm": (8,), "normalize": (2.0, -1), "dropout": (0.1,)}.get(op, ((768,), floats(768)))
            self.prepare(library, op, floats(8, 512, 768), *rest)


class Attention(_Timed):
    """Twelve heads on 1024 keys. With AVX-512, the kernel changes after 22, 32 and 44 queries."""

    params = ([1, 8, 16, 22, 23, 32, 33, 44, 45, 1024], [False, True], PEERS)
    param_names = ("queries", "is_causal", "library")

    def setup(self, queries: int, is_causal: bool, library: str) -> None:
        arrays = [floats(1, 12, length, 64) for length in (queries, 1024, 1024)]
        self.prepare(library, "scaled_dot_product_attention", *arrays, None, 0.0, is_causal)


class Threads(_Timed):
    """The cost of a small call, and where a second thread starts to pay."""

    params = ([1, 16, 64, 256], [1, 2])
    param_names = ("planes", "threads")

    def setup(self, planes: int, threads: int) -> None:
        self.default = engine.get_num_threads()
        engine.set_num_threads(threads)
        self.prepare("engine", "max_pool2d", floats(planes, 32, 32), 2)

    def teardown(self, *_: object) -> None:
        engine.set_num_threads(self.default)
