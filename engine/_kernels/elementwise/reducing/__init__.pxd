"""Elementwise steps of reductions."""
