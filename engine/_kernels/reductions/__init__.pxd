"""Hold the formulas of reductions and scans, from which the entries of ops.yaml make kernels."""
