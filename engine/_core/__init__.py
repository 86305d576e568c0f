"""Provide the basics that all layers use: dtypes, promotion, meta arrays, overlap, allocation and the op schema."""
