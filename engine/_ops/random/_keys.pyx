"""Take the keys of draws from NumPy's generators. These run at every call, so they are compiled."""

import numpy as np

from engine._core.compat import bit_generator_of


def source_of(str op, rng):
    """Return the bit generator of `rng`, or NumPy's global one for None. Nothing is drawn yet."""
    if rng is None:
        return np.random.get_bit_generator()
    if isinstance(rng, np.random.RandomState):
        return bit_generator_of(rng)
    try:
        return np.random.default_rng(rng).bit_generator
    except (TypeError, ValueError) as error:
        raise type(error)(f"{op}: rng must be a seed or a NumPy Generator: {error}") from None


def take_key(source, key):
    key[...] = source.random_raw(len(key)) & 0xFFFFFFFF  # some bit generators give 32 bits at a time
