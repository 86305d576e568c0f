"""Convert 8-bit photographs to linear light, and scale each channel of each to zero mean and unit variance."""

from __future__ import annotations

import numpy as np
from _report import compare


def normalised(images: np.ndarray) -> np.ndarray:
    """Return the normalised images. The axes are image, channel, row and column."""
    x = images.astype(np.float32) / 255
    linear = np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)  # sRGB's curve
    centred = linear - linear.mean(axis=(2, 3), keepdims=True)
    return centred / np.sqrt((centred**2).mean(axis=(2, 3), keepdims=True) + 1e-6)


if __name__ == "__main__":
    result = compare(normalised, np.random.default_rng(0).integers(0, 256, (8, 3, 480, 640), np.uint8))
    print(f"mean {result.mean():.4f}, standard deviation {result.std():.4f}")
