"""Write random NumPy programs as source text, and compare their fused runs with their plain ones.

Values are small whole numbers, and the ops are exact, so every result must have NumPy's bits.
"""

import contextlib
import types
import warnings

import numpy as np

import engine
from engine._fuse.graph import LIMITS

NAMES = "abcdef"
SHIFTS = (
    ["[1:]", "[:-1]", "[::-1][1:]"],
    ["[:, 1:]", "[:, :-1]", "[:, :0:-1]"],
    ["[2:, 1:-1]", "[:-2, 2:]", "[1:-1, :-2]"],
)
SHIFTS += ["[::2]", "[1::2]", "[::-2]"], [".T[1:]", ".T[:-1]"], ["[0]", "[-1]", "[:, 2]"], ["[...]", ".T", "[::-1]"]


@contextlib.contextmanager
def limits(**values):
    before = {name: getattr(LIMITS, name) for name in values}
    try:
        for name, value in values.items():
            setattr(LIMITS, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(LIMITS, name, value)


class Writer:
    """All named arrays are square, of one even size."""

    def __init__(self, rng):
        self.rng, self.lines = rng, []

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def name(self):
        return self.pick(*NAMES, *NAMES, "G", "self.u")

    def small(self):
        return self.pick("1", "2", "-1", "0.5", "k", "np.float32(2)", "True")

    def square(self, depth):
        if depth <= 0:
            return self.name()
        x, y, name = (lambda: self.square(depth - 1)), (lambda: self.square(depth - 2)), self.name
        axis, reduction = self.pick(0, 1, 1, -1), self.pick("sum", "max", "min")
        return self.pick(
            lambda: f"({x()} {self.pick('+', '-', '-')} {x()})",
            lambda: f"({x()} {self.pick('+', '-', '*')} {self.small()})",
            lambda: f"({self.small()} + {x()} * {y()} % 7)",
            lambda: f"np.{self.pick('maximum', 'minimum', 'subtract')}({x()}, {y()})",
            lambda: f"np.where({x()} > {y()}, {y()}, {self.small()})",
            lambda: f"np.roll({x()}, {self.pick(1, -1, 3, (1, -2))}, {self.pick(0, 1, (0, 1))})",
            lambda: f"{x()}{self.pick('.T', '[::-1]', '[:, ::-1]', '.copy()', '.astype(float)', '.reshape(n, n)')}",
            lambda: f"({x()} - {y()}.{reduction}({axis}, keepdims=True))",
            lambda: f"({x()} - np.{reduction}({y()}, axis={axis})[:, None])",
            lambda: f"({x()} + {y()}{self.pick('[0]', '[:, :1]', '[1, 2]', '.max()', '[None, -1]')})",
            lambda: f"np.cumsum({x()}, axis={axis})",
            lambda: f"({x()} % 3).ravel()[({y()} % n).astype(int)]",
            lambda: (
                f"{self.pick('np.asarray', 'abs', 'np.floor', 'np.sort', 'np.array', 'np.flipud', 'helper')}({x()})"
            ),
            lambda: f"(np.clip({x()}, -3, 4) ** 2)",
            lambda: f"(np.zeros_like({name()}) + np.ones((n, n)))",
        )()

    def part(self, views, depth):
        terms = [f"{self.square(self.rng.integers(depth))}{self.pick(*views)}" for _ in range(self.rng.integers(1, 4))]
        return f" {self.pick('+', '-')} ".join(terms)

    def statement(self, indent, depth):
        name, local, views, value = self.name(), self.pick(*NAMES), self.pick(*SHIFTS), self.square(self.pick(1, 2, 3))
        mask = f"{self.name()} > {self.pick(0, 1, -9)}"
        simple = [
            *[f"{local} = {value}"] * 4,
            *[f"{name}{self.pick(*views)} {self.pick('=', '+=', '-=')} {self.part(views, 2)}"] * 4,
            *[f"{local} {self.pick('+=', '-=', '%=')} {self.pick(value, '5')}"] * 2,
            f"{name}[...] = {value}",
            f"{local} = {self.name()}{self.pick('', '.T', '[::-1]')}",
            f"{local} = np.{self.pick('zeros((n, n))', 'zeros_like(a)', 'full((n, n), 2.0)')}",
            f"np.{self.pick('add', 'maximum')}({value}, {self.name()}, out={name})",
            f"{name}[{mask}] = {self.small()}",
            f"m = {mask}; {name}[m] {self.pick('=', '+=')} {self.name()}[m] * 2 - {self.name()}[m]",
            f"{name}[{mask}] = np.sqrt({self.name()}[{mask}] ** 2)",
            f"kept.append({self.pick(value, name, name + '[1:]', f'float({value}.sum())', f'{name}[{mask}] + 1')})",
            f"{name}[{self.pick('1, 2', '0', '[1, 1, 2]', ':, -1')}] = {self.small()}",
            f"self.u = {value}",
            self.pick(f"{name}.sort(0)", f"np.fill_diagonal({name}, 3)", f"{name}.fill(1)", f"np.add.at({name}, 1, 1)"),
            f"np.asarray({name}).flat[3] = {self.pick('k', 'rng.integers(5)')}",
            f"memoryview({name})[1, 1] = 4",
            f"{local} = {local} + rng.integers(0, 3, (n, n))",
            self.pick(f"{name}[1:] = {value}", f"{local} = {value}[n]", f"1 / int({value}.min() < 0)", "pass"),
        ]
        if depth == 0 or self.rng.random() < 0.85:
            self.lines.append(indent + self.pick(*simple))
            return
        header = self.pick(f"if {value}.sum() % 2:", "for k in range(3):", "try:", "with np.errstate(all='ignore'):")
        self.block(header, indent, depth)
        if header == "try:":
            self.block("except (ValueError, IndexError, ZeroDivisionError, TypeError):", indent, depth)

    def block(self, header, indent, depth):
        self.lines.append(indent + header)
        for _ in range(self.rng.integers(1, 4)):
            self.statement(indent + "    ", depth - 1)

    def program(self):
        self.lines = ["def helper(x):", "    y = x + 1", "    return y - x[::-1]"]
        self.lines += [
            "def program(a, b, c, k, self, kept, rng):",
            "    n = len(a)",
            "    d, e, f = a + 1, b * c, c - a",
        ]
        for _ in range(self.rng.integers(3, 12)):
            self.statement("    ", 2)
        return "\n".join([*self.lines, f"    return {self.pick(*NAMES)}, {self.square(2)}"])


def _run(source, wrap, seed):
    rng = np.random.default_rng(seed)
    n = 2 * int(rng.integers(3, 9))
    a, b, c, shared, own = (
        rng.integers(-3, 4, (n, n)).astype(rng.choice(["f8", "f8", "f8", "f4", "i8"])) for _ in "12345"
    )
    b = [b, b, b, np.asfortranarray(b), a, a.T, a[::-1], np.repeat(b, 2, 0)[::2]][rng.integers(8)]
    namespace = {"np": np, "G": c[::-1] if rng.random() < 0.1 else shared}
    state, kept = types.SimpleNamespace(u=own), []
    exec(source, namespace)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = wrap(namespace["program"])(a, b, c, 3, state, kept, rng)
    except Exception as error:
        result = (type(error),)
    return [*result, *kept, a, b, c, namespace["G"], state.u, own, rng.integers(1000)]


def _steps(array):
    return [stride for length, stride in zip(array.shape, array.strides, strict=True) if length > 1]


def check_program(seed):
    source = Writer(np.random.default_rng(seed)).program()
    want = _run(source, lambda function: function, seed)
    with limits(
        min_size=[1, 10][seed % 2], copied_bytes=[0, 200][seed // 2 % 2], strip_bytes=[64, 300, 9999][seed % 3]
    ):
        got = _run(source, engine.fuse, seed)
    assert [*map(type, got)] == [*map(type, want)], source
    arrays = [(ours, theirs) for ours, theirs in zip(got, want, strict=True) if isinstance(theirs, np.ndarray)]
    if any(not (np.abs(theirs) < 2**20).all() for _, theirs in arrays):
        return False  # sums may have been rounded
    for place, (ours, theirs) in enumerate(zip(got, want, strict=True)):
        np.testing.assert_array_equal(ours, theirs, f"value {place} of\n{source}", strict=True)
    for place, (ours, theirs) in enumerate(arrays):
        assert _steps(ours) == _steps(theirs), source
        for other, others in arrays[:place]:
            assert np.shares_memory(ours, other) == np.shares_memory(theirs, others), source
    return True
