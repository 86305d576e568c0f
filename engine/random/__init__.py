"""The names of `numpy.random`. One that is not a native op resolves to NumPy's own object."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "random", borrow_from="numpy.random")
