"""Special functions under the names of `scipy.special`. A name without a kernel resolves to SciPy's own."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "special", borrow_from="scipy.special")
