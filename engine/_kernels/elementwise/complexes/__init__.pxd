"""Complex formulas. A number comes as its two parts, and a complex result goes out through `re` and `im`."""
