"""Quotients, remainders and what is built on them."""
