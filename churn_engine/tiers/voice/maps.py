"""Harmonic and percussive Mel maps: the pictures of a sound that VGG16 looks at.

The paper averages the two components into one map. Ours keep them apart, as colours beside the whole spectrum.
"""

import librosa
import numpy as np
from scipy import fft, ndimage

from churn_engine.tiers.voice.audio import RATE, Samples

BANDS = 96
FFT_SIZE = 256  # 32 ms
HOP = 80  # 10 ms
MEDIAN_WIDTH = 17
RANGE_DB = 80
MEL_FILTERS = librosa.filters.mel(sr=RATE, n_fft=FFT_SIZE, n_mels=BANDS)


def separated(power: Samples) -> Samples:
    """A power spectrogram's harmonic part, percussive part and whole: `librosa.decompose.hpss`, but quicker."""
    harmonic, percussive = _running_median(power), _running_median(power.T).T
    share = harmonic / (harmonic + percussive + 1e-20)
    return np.stack([power * share**2, power * (1 - share) ** 2, power])


def _running_median(rows: Samples) -> Samples:
    # SciPy's quick median is for one dimension only, so the padded rows are laid end to end.
    half = MEDIAN_WIDTH // 2
    padded = np.pad(rows, ((0, 0), (half, half)), "symmetric")
    return np.asarray(ndimage.median_filter(padded.ravel(), MEDIAN_WIDTH).reshape(padded.shape)[:, half:-half])


def brightness(mel: Samples) -> Samples:
    """Decibels below the peak, from 0 to 1, so that the recording's volume does not matter."""
    return np.asarray(1 + 10 * np.log10(mel / mel.max() + 10 ** (-RANGE_DB / 10)) / RANGE_DB)


def mel_maps(samples: Samples) -> dict[str, Samples]:
    """Two images of colour × band × time. `levelled` divides each band by its mean, to cancel the line's timbre."""
    spectrum = librosa.stft(samples / np.abs(samples).max(), n_fft=FFT_SIZE, hop_length=HOP)
    mel = MEL_FILTERS @ separated(np.abs(spectrum) ** 2)
    band_means = mel[2].mean(axis=1, keepdims=True) + mel[2].mean() * 1e-5
    return {"plain": brightness(mel), "levelled": brightness(mel / band_means)}


def mfcc_statistics(image: Samples) -> Samples:
    """The baseline's features: the mean and the spread of 20 cepstral coefficients."""
    cepstrum = fft.dct(image[2], axis=0, norm="ortho")[:20]
    return np.concatenate([cepstrum.mean(axis=1), cepstrum.std(axis=1)])
