"""Keep the path by which pickles of the first release name this class."""

from engine._core.results import ValuesAndIndices

__all__ = ["ValuesAndIndices"]
