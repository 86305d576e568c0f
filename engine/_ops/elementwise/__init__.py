"""Elementwise ops whose signatures are not a ufunc's, and the `outer` and `at` methods."""
