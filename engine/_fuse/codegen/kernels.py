"""Choose the target, and make and cache the machine code of a run of cheap ops."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from engine._core import dtypes, system
from engine._core.cpu import cpu_capability
from engine._fuse.codegen import encoding, formulas
from engine._fuse.codegen.allocation import allocate
from engine._fuse.codegen.control import Function
from engine._fuse.codegen.formulas import Formula
from engine._fuse.codegen.launch import Launcher, Layout, Pages
from engine._fuse.codegen.selection import X86, Avx2, Avx512
from engine._fuse.codegen.vectors import BOOL, FLOAT32, FLOAT64, Type
from engine._generated import build

MAX_CACHED = 512  # variants that are kept for later stages of the same structure; most take one page

_INTEGERS = {f"{'u' * (kind == 'u')}int{8 * size}": Type(kind, size) for kind in "iu" for size in (1, 2, 4, 8)}
_COMPLEX = {f"complex{8 * size}": Type("c", size) for size in (8, 16)}
_BY_NAME = {"bool": BOOL, "float32": FLOAT32, "float64": FLOAT64, **_INTEGERS, **_COMPLEX}
TYPES = {code: _BY_NAME[name] for code, name in dtypes.NAMES.items() if name in _BY_NAME}


@functools.cache
def target() -> type[X86] | None:
    """Return the builder of this process's generated code, or None if stages are to be interpreted."""
    if system.environment_integer("ENGINE_JIT", 0) == 0 or cpu_capability() == "baseline":
        return None
    try:
        Pages(encoding.RET, 0, 0)
    except (PermissionError, MemoryError):
        return None
    return Avx512 if cpu_capability() == "avx512" and not build.EMULATES_AVX512 else Avx2


def multiplies_complex() -> bool:
    """Return whether this process generates all the cheap complex ops, products too."""
    chosen = target()
    return chosen is not None and chosen.has_silent_arithmetic


class Kernel(NamedTuple):
    """Describe a run of ops. Its values are numbered: the inputs, the constants, and then each op's result."""

    target: type[X86]
    types: tuple[Type, ...]  # of all values
    inputs: int
    constants: tuple[bytes, ...]
    ops: tuple[tuple[Formula, tuple[int, ...]], ...]
    outputs: tuple[int, ...]
    calls: int  # in the stage
    unshared: tuple[int, ...]  # its inputs that are the stage's too, and that no call reads
    fold: str = ""  # the op that combines all rows of the one output into its first, if any

    @property
    def lanes(self) -> int:
        return self.target.vector_bytes // max([kind.part.size for kind in self.types])

    def launcher(self) -> Launcher:
        divisors = [0, 0]
        for formula, numbers in self.ops:
            if formula is formulas.divide and numbers[1] < self.inputs:
                divisors[self.types[numbers[1]] is FLOAT64] |= 1 << len(self.outputs) + numbers[1]
        return Launcher(functools.partial(pages_of, self), self.lanes, len(self.outputs), self.inputs, divisors)


def _prefetched(kernel: Kernel, layout: Layout) -> list[int]:
    """Return the operands in which a loop reads ahead.

    A stage's calls fetch the next tile while they compute. If the arrays outnumber them, they would wait for memory,
    and the loop would then leave it idle. A loop that is the whole stage keeps the hardware's prefetcher busy anyway.
    """
    operands = [len(kernel.outputs) + number for number in kernel.unshared]
    arrays = [operand for operand in operands if not layout.scalars >> operand & 1]
    return arrays if len(arrays) > kernel.calls > 0 else []


def generate(kernel: Kernel, layout: Layout) -> tuple[bytes, int, int]:
    """Return a loop's code, its number of slots, and a bit for each output that depends on scalars alone."""
    builder, types, first = kernel.target(kernel.lanes), kernel.types, len(kernel.outputs)
    values: list[Any] = []
    for operand, kind in enumerate(types[: kernel.inputs], first):
        load = builder.load_pair if kind.kind == "c" else builder.load
        values.append(load(kind, operand, bool(layout.scalars >> operand & 1)))
        if layout.powers_of_two >> operand & 1:
            values[-1].is_power_of_two = True
    for kind, element in zip(types[kernel.inputs :], kernel.constants, strict=False):
        values.append((builder.pattern_pair if kind.kind == "c" else builder.pattern)(kind, element))
    for formula, numbers in kernel.ops:
        values.append(formula(builder, types[numbers[-1]], *[values[number] for number in numbers]))
    if kernel.fold:
        formulas.fold(kernel.fold, builder, types[kernel.outputs[0]], values[kernel.outputs[0]])
    else:
        builder.store([(types[number], values[number]) for number in kernel.outputs])
    sizes = [types[number].size for number in (*kernel.outputs, *range(kernel.inputs))]
    function = Function(builder, allocate(builder), sizes, first, layout, _prefetched(kernel, layout))
    uniform = sum([(not values[number].varies) << place for place, number in enumerate(kernel.outputs)])
    return function.code, function.slots, uniform


@functools.lru_cache(maxsize=MAX_CACHED)
def pages_of(kernel: Kernel, layout: Layout) -> Pages:
    return Pages(*generate(kernel, layout))
