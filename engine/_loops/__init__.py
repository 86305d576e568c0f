"""Provide the drivers that feed a kernel from arrays of any layout."""
