"""Keep the labels of pandas and xarray, and the laziness of Dask. No library is imported that the user has not."""

from engine._dispatch.overrides import CONTAINERS

# A container comes before those that it can hold.
CONTAINERS += [
    ("xarray", ("DataArray", "Dataset", "Variable"), "engine._interop.xarray"),
    ("pandas", ("Series", "DataFrame"), "engine._interop.pandas"),
    ("dask.array", ("Array",), "engine._interop.dask"),
]
