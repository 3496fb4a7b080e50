"""From a recording to a fixed number of features, whatever its length."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np

from churn_engine.tiers.voice.audio import Samples, Unusable, over_telephone, speech_windows
from churn_engine.tiers.voice.cache import FeatureCache
from churn_engine.tiers.voice.calls import NOT_FOUND
from churn_engine.tiers.voice.head import Parts
from churn_engine.tiers.voice.maps import mel_maps, mfcc_statistics
from churn_engine.tiers.voice.settings import VoiceSettings
from churn_engine.tiers.voice.vgg import Vgg

log = logging.getLogger(__name__)
Result = TypeVar("Result")

# Raise this with any change to the features, so that old caches and heads are not used with new ones.
RECIPE = 1
PROGRESS_SECONDS = 10
BLOCKS = (2, 3)
TELEPHONE_SNR_DB = (10, 30)


def each_usable(paths: Iterable[str], work: Callable[[Path], Result], unusable: dict[str, str]) -> dict[str, Result]:
    """The result for each recording that has one. The others are entered in `unusable`, with the reason."""
    results, distinct = {}, sorted(set(paths))
    logged = time.monotonic()
    for done, path in enumerate(distinct):
        if time.monotonic() - logged > PROGRESS_SECONDS:
            log.info("Recording %d of %d", done + 1, len(distinct))
            logged = time.monotonic()
        try:
            results[path] = work(Path(path))
        except Unusable as reason:
            unusable[path] = str(reason)
    return results


def content_hash(path: Path) -> str:
    try:
        if not path.is_file():
            raise Unusable(NOT_FOUND)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Unusable("file cannot be opened") from error


class Listener:
    """`fingerprint` identifies the features: a head is valid only for those that it was trained on."""

    def __init__(self, settings: VoiceSettings) -> None:
        self._vgg = Vgg(settings.weights, max(BLOCKS))
        self._cache = FeatureCache(settings.cache_days)
        self._channel = settings.channel
        self.fingerprint = f"{RECIPE}-{self._vgg.fingerprint}"

    def features(self, path: Path, telephone: bool = False) -> Parts:
        """Of the recording as it is, or over a simulated telephone line whose noise is drawn from its content."""
        content = content_hash(path)
        windows: Iterable[Samples] = speech_windows(path, self._channel)
        if telephone:
            random = np.random.default_rng(int(content, 16))
            snr_db = random.uniform(*TELEPHONE_SNR_DB)
            windows = (over_telephone(window, snr_db, random) for window in windows)
        key = f"{content} {self.fingerprint} {self._channel or 'alike'} {telephone}"
        return self._cache.get(key, lambda: self._mean(windows))

    def _mean(self, windows: Iterable[Samples]) -> Parts:
        totals: Parts = {}
        samples = 0
        for window in windows:
            samples += len(window)
            totals = {name: totals.get(name, 0) + len(window) * part for name, part in self._parts(window).items()}
        return {name: (total / samples).astype(np.float32) for name, total in totals.items()}

    def _parts(self, window: Samples) -> Parts:
        maps = mel_maps(window)
        activations = self._vgg(np.stack(list(maps.values())))
        parts = {"mfcc": mfcc_statistics(maps["plain"])}
        for block in BLOCKS:
            for name, found in zip(maps, activations[block - 1], strict=True):
                parts |= pooled(found, f"{name} block {block}")
        return parts


def pooled(activations: Samples, name: str) -> Parts:
    """Each filter's mean and spread over time, in each band. Neither grows with length, as a sum or a maximum would."""
    return {
        f"{name} mean": np.sqrt(activations.mean(axis=-1)).ravel(),
        f"{name} spread": np.sqrt(activations.std(axis=-1)).ravel(),
    }
