"""Dtypes, promotion, meta arrays, overlap, allocation, and what the schema says of each op."""
