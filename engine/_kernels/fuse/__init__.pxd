"""Chains of arithmetic for fused stages."""
