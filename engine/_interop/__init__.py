"""Operands that are not plain ndarrays, and dtypes that have no kernel."""
