"""The thread pool: the only `prange`, and the thread count."""
