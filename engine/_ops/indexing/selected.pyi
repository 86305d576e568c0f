from numpy import ndarray

def select(
    op: str, mask: ndarray, shape: tuple[int, ...], order: str | None, source: ndarray | None
) -> tuple[ndarray, ...]: ...
