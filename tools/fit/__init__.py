"""Fits the kernels' coefficients with mpmath. Each family has a module here that lists its constants."""
