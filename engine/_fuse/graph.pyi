class Limits:
    min_size: int
    copied_bytes: int
    strip_bytes: int

LIMITS: Limits
