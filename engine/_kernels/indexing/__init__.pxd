"""The kernels that move data by index and by mask. `moves.pyx` publishes them."""
