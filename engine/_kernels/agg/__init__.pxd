"""Hold the kernels of moving windows and of groups, which aggregates.pyx publishes."""
