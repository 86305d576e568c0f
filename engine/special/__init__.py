"""Provide the names of `scipy.special`. A name that is not a native op resolves to SciPy's own object."""

from engine._dispatch import namespaces

_LATER = dict.fromkeys(["errstate", "seterr"], "engine._dispatch.special_errors")
namespaces.publish(globals(), "special", borrow_from="scipy.special", later=_LATER)
