"""From a recording to short windows of speech at the telephone's rate, and to the Mel maps that VGG16 looks at.

The paper averages the harmonic and percussive maps. Ours keep them apart, as colours beside the whole spectrum.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import librosa
import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

Samples = NDArray[np.float32]

RATE = 8000
WINDOW_SECONDS = 6
MIN_SPEECH_SECONDS = 0.5
FRAME = RATE // 50
SILENCE_DB = -65
FAINT = 0.01  # of the loudest channel's energy
UNRELATED = 0.2  # a correlation
TELEPHONE_BAND = signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos")

BANDS = 96
FFT_SIZE = 256  # 32 ms
HOP = 80  # 10 ms
MEDIAN_WIDTH = 17
RANGE_DB = 80
MEL_FILTERS = librosa.filters.mel(sr=RATE, n_fft=FFT_SIZE, n_mels=BANDS)


class Unusable(Exception):
    """A recording that says nothing of emotion. The message is the reason, in a few words."""


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which makes the MP3 decoder drop frames.
        return False


def speech_windows(path: Path, channel: int | None) -> Iterator[Samples]:
    """The recording's speech, one window in memory at a time. Raises `Unusable` if there is none."""
    heard = False
    for window in _windows(path, channel):
        speech = without_pauses(window)
        if len(speech) >= MIN_SPEECH_SECONDS * RATE:
            heard = True
            yield speech
    if not heard:
        raise Unusable("silent, or without speech")


def _windows(path: Path, channel: int | None) -> Iterator[Samples]:
    try:
        with path.open("rb") as raw, _Stream(raw) as file:
            rate = file.samplerate
            if file.frames < MIN_SPEECH_SECONDS * rate:
                raise Unusable("too short")
            # Windows are equally long, so that no short tail is left over.
            size = math.ceil(file.frames / math.ceil(file.frames / (WINDOW_SECONDS * rate)))
            products = np.zeros((file.channels, file.channels))
            while len(block := file.read(size, dtype="float32", always_2d=True)):
                yield librosa.resample(_mono(block, channel), orig_sr=rate, target_sr=RATE)
                products += block.T @ block
            if channel is None and _has_two_sides(products):
                raise Unusable("has a side on each channel: set voice.channel to the client's")
    except soundfile.SoundFileError as error:
        raise Unusable("broken, or not WAV, FLAC, MP3 or OGG") from error


def _has_two_sides(products: NDArray[np.float64]) -> bool:
    """Whether two channels hold unrelated sound. Mixed, the staff's voice would count as the client's."""
    energy = products.diagonal()
    heard = np.flatnonzero(energy > FAINT * energy.max())
    correlations = products[np.ix_(heard, heard)] / np.sqrt(np.outer(energy[heard], energy[heard]))
    return bool((np.abs(correlations) < UNRELATED).any())


def _mono(block: Samples, channel: int | None) -> Samples:
    if not np.isfinite(block).all():
        raise Unusable("holds samples that are not numbers")
    if channel is None or block.shape[1] == 1:
        return np.asarray(block.mean(axis=1))
    if channel > block.shape[1]:
        raise Unusable(f"has no channel {channel}")
    return block[:, channel - 1]


def without_pauses(samples: Samples) -> Samples:
    """What lies within 0.16 s of a sound that stands out from the background. Steady hiss or hum leaves nothing."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    if not len(frames):
        return frames.ravel()
    levels = 10 * np.log10(frames.var(axis=1, dtype=float) + 1e-12)
    loud = levels > max(SILENCE_DB, levels.max() - 35, np.quantile(levels, 0.1) + 5)
    return np.asarray(frames[ndimage.maximum_filter1d(loud, 17)].ravel())


def over_telephone(samples: Samples, snr_db: float, random: np.random.Generator) -> Samples:
    """The samples through a telephone's band of 300 to 3,400 Hz, with white noise in that band."""
    voice, noise = signal.sosfilt(TELEPHONE_BAND, [samples, random.normal(size=len(samples))])
    return np.asarray(voice + noise * voice.std() / noise.std() / 10 ** (snr_db / 20), dtype=np.float32)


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
