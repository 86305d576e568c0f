"""The kernels that copy arrays and their parts. `sorting/order.pyx` publishes them."""
