"""The kernels that copy arrays and their parts. `indexing/moves.pyx` publishes them."""
