"""Provide the names of `numpy.linalg`. A name that is not a native op resolves to NumPy's own object."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "linalg", borrow_from="numpy.linalg")
