"""Take a call from its Python arguments to a running kernel: parse, find overrides, cache plans, or fall back."""
