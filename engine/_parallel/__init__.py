"""Provide the thread pool, which has the engine's only `prange` and decides the thread count."""
