"""The kernels that move data by index and by mask. `sorting/order.pyx` publishes them."""
