"""A variable that is read for the last time is still needed while the interpreter's stack or a callee holds its value.

From Python 3.14 on, those references are borrowed, and no count shows them. In each function, a write into `u` makes
the recorder drop every lazy array that it takes for dead.
"""

import functools
import heapq

import numpy as np
import pytest

import engine


def cleared(u):
    u[...] = 0
    return 1.0


def ignoring(t, u):
    return cleared(u)


def below_a_call(u):
    t = u * 2
    return t + cleared(u)


def as_an_operand_and_below_it(u):
    t = u * 2
    return t + np.add(t, 1, out=u)


def alive_in_the_caller(u):
    t = u * 2
    ignoring(t, u)
    return t


def borrowed_across_a_jump(u):
    def choose(t, u):
        return t + (cleared(u) if u.ndim else 0)

    t = u * 2
    return choose(t, u)


def held_by_compiled_code(u):
    t = u * 2
    return max(t, t, key=functools.partial(ignoring, u=u))


def held_by_a_library(u):
    def key(t):
        return cleared(u)

    return heapq.nsmallest(2, (u * 2 for _ in range(1)), key)[0]


def as_the_target_of_a_write(u):
    t = u * 2
    t[1:] += cleared(u)
    return u


def as_the_value_of_a_write(u):
    t = u * 2
    u[cleared(u) > 0] = t
    return u


def as_an_operand_with_a_later_use(u):
    t = u * 2
    np.add(t, 1, out=u)
    return t


def in_a_plain_array_of_one_reference(u):
    plain = np.random.default_rng(0).random(u.shape)
    total = plain + u
    plain.fill(0)
    return total


@pytest.mark.parametrize(
    "function",
    [
        below_a_call, as_an_operand_and_below_it, alive_in_the_caller, borrowed_across_a_jump, held_by_compiled_code,
        held_by_a_library, as_the_target_of_a_write, as_the_value_of_a_write, as_an_operand_with_a_later_use,
        in_a_plain_array_of_one_reference,
    ],
)  # fmt: skip
def test_a_value_that_is_still_held_is_computed(function, rng):
    u, fused = rng.random(100_000), engine.fuse(function)
    want = function(u.copy())
    for _ in range(5):  # the interpreter specialises its instructions
        np.testing.assert_array_equal(fused(u.copy()), want)
