"""Measures the worst error of each function against mpmath. Each family has a module that lists its cases."""
