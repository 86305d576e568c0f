"""The kernels that count values in bins. `sorting/order.pyx` publishes them."""
