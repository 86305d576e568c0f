"""Provide moving windows and grouped reductions that skip NaN, with the signatures of numbagg and bottleneck."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "agg")
