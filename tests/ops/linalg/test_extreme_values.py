"""Products and factorisations near the ends of the range of floats."""

import numpy as np

import engine


def test_eigenvalues_of_entries_far_apart_in_size():
    assert sorted(engine.linalg.eigvals(np.diag([1e30, 1e-305])).real) == [1e-305, 1e30]
    np.testing.assert_allclose(np.sort(engine.linalg.eigvals([[0, 1e100], [1e-250, 0]])), [-1e-75, 1e-75], 1e-14)
    np.testing.assert_allclose(np.sort(engine.linalg.eigvals([[0, 1e200], [1e-10, 0]])), [-1e95, 1e95], 1e-14)


def test_a_small_vdot_is_as_silent_as_numpy_s():
    with np.errstate(all="raise"):
        assert np.isnan(engine.vdot(np.array([np.inf, 1]), np.array([0.0, 1])))
        assert engine.vdot(np.full(9, 1e200), np.full(9, 1e200)) == np.inf
