"""The kernel of Fourier transforms whose lengths are made of 2, 3 and 5."""
