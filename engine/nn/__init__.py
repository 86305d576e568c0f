"""Neural-network and image ops with the signatures of `torch.nn.functional`, and their backward ops."""

from engine import _assembly

_assembly.publish(globals(), "nn")
