"""The asv suite. `make demo` and `make figures` import its programs."""
