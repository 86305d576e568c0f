"""The formulas of reductions and scans, and the terms that some of them sum."""
