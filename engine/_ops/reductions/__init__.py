"""Define the reductions and scans. `plans.py` and `elements.py` hold what the other files share."""
