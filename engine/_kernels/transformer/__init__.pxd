"""The kernels of attention, and of the norms that work on each sample alone."""
