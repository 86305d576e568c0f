"""Provide the names of `numpy.random`, and `fast_rng`. A name that is not a native op resolves to NumPy's own."""

from engine._dispatch import namespaces

_LATER = {"fast_rng": "engine._ops.random.generator"}
namespaces.publish(globals(), "random", borrow_from="numpy.random", later=_LATER)
