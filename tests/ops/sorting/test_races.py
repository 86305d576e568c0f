"""Another thread may change an operand during a call. The result is then arbitrary, but the process must survive."""

import textwrap

PROGRAM = """
    import contextlib, sys, threading
    import numpy as np
    import engine

    sys.setswitchinterval(1e-4)
    rng, n, done = np.random.default_rng(0), 2**17, threading.Event()
    stopped_in_time = threading.Event()
    {setup}

    def disturb():
        while not done.is_set():
            change()
        stopped_in_time.set()

    thread = threading.Thread(target=disturb)
    thread.start()
    try:
        for _ in range(20):
            for call in calls:
                with contextlib.suppress(IndexError, ValueError, RuntimeError, MemoryError):
                    call()
    finally:
        done.set()
        thread.join()
    assert stopped_in_time.is_set(), "the other thread has failed"
"""


def program(setup):
    return textwrap.dedent(PROGRAM).format(setup=textwrap.dedent(setup))


def test_changing_indices_masks_and_values(run_python):
    setup = """
        good, values = rng.permutation(n), np.sort(rng.random(n))
        indices, bins, mask, x = good.copy(), good.copy(), good > 9, values.copy()
        states = [(good, good, True, values), (2**62, -(2**40), False, 0.0), (good, 0, good % 2, rng.random(n))]

        def change():
            for state in states:
                indices[:], bins[:], mask[:], x[:] = state

        calls = [
            lambda: engine.take(x, indices), lambda: engine.gather(x, 0, indices), lambda: engine.bincount(bins),
            lambda: engine.searchsorted(x, x[:999], sorter=indices), lambda: engine.nonzero(mask),
            lambda: engine.masked_select(x, mask), lambda: engine.sort(x), lambda: engine.argsort(indices),
            lambda: engine.median(x), lambda: engine.topk(x, 9), lambda: engine.argpartition(x, 9),
        ]
    """
    run_python(program(setup))


def test_changing_a_row_whose_ranks_are_shared(run_python):
    setup = """
        from engine._ops.sorting.ranges import SHARED_ROW

        engine.set_num_threads(2)
        values = rng.random(SHARED_ROW)
        x = values.copy()

        def change():
            for state in (values, 0.0, values[::-1], np.nan):
                x[:] = state

        def check():
            order = engine.argpartition(x, 9)
            assert order.min() >= 0 and order.max() < len(x)

        calls = [check, lambda: engine.kthvalue(x, 9999)]
    """
    run_python(program(setup))


def test_setting_an_operand_s_shape(run_python):
    """NumPy frees the old shape and strides, and the next array takes their memory."""
    setup = """
        import warnings

        warnings.simplefilter("ignore", DeprecationWarning)
        a = np.ones((1024, 1024))

        def change():
            a.shape = (1024, 1024)
            np.broadcast_to(0.0, (2**28, 2**28)).T.T

        def check():
            assert engine.triu(a).sum() == 1024 * 1025 // 2

        calls = [check]
    """
    run_python(program(setup))
