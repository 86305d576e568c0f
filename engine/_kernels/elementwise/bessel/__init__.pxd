"""The Bessel functions of orders 0 and 1. docs/reference/accuracy.md has their errors.

Each is a table up to 60 and an expansion in 1 / x beyond. Y and K are series with a logarithm below 1/16.
"""
