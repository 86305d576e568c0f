"""Special functions under the names of `scipy.special`. A name without a kernel resolves to SciPy's own."""

from engine._dispatch import namespaces

_LATER = dict.fromkeys(["errstate", "seterr"], "engine._dispatch.special_errors")
namespaces.publish(globals(), "special", borrow_from="scipy.special", later=_LATER)
