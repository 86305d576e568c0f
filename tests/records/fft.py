"""Fourier transforms. NumPy is the reference of its own names, and PyTorch of the others."""

from tests.records.linalg import AGREEMENT, DTYPES, real
from tests.records.record import Record, by_name, given, of

_ANY, _REAL = of(2, 5, 3), real(3, 4, 6)
_SAMPLES = {
    "fft.fft fft.ifft fft.irfft fft.hfft aten.fft_fft aten.fft_ifft aten.fft_irfft aten.fft_hfft": given(_ANY, 7, 1),
    "fft.rfft fft.ihfft aten.fft_rfft aten.fft_ihfft": given(_REAL, 5),
    "fft.fft2 fft.ifft2 fft.irfft2 aten.fft_fft2 aten.fft_ifft2 aten.fft_irfft2": given(_ANY),
    "fft.fftn fft.ifftn fft.irfftn aten.fft_fftn aten.fft_ifftn aten.fft_irfftn": given(_ANY, (4, 3), (2, 1), "ortho"),
    "fft.rfft2 fft.rfftn aten.fft_rfft2 aten.fft_rfftn": given(_REAL),
    "aten._fft_c2c": given(_ANY, [0, 2], 1, False),
    "aten._fft_r2c": given(_REAL, [0, 2], 2, True),
    "aten._fft_c2r": given(_ANY, [0, 2], 2, 5),
}
_LARGE = by_name({"fft.fft fft.irfft fft.fft2": given(of(300, 256)), "fft.rfft fft.rfftn": given(real(300, 256))})

RECORDS = [
    Record(name, DTYPES, sample=sample, large=_LARGE.get(name), agreement=AGREEMENT)
    for name, sample in by_name(_SAMPLES).items()
]
