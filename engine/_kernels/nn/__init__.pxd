"""What the kernels of nn_*.pyx share. It holds no formula, so it has no module of its own."""
