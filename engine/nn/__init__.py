"""Provide neural-network and image ops with the signatures of `torch.nn.functional`. `aten` has their backward ops."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "nn")
