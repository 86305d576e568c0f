"""The names of `numpy.random`, and `fast_rng`. One that is not a native op resolves to NumPy's own object."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "random", borrow_from="numpy.random", later={"fast_rng": "engine._ops.random.generator"})
