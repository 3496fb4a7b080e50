"""Synthetic voices and a narrow VGG16 with random weights, so that the whole path runs with no download."""

import numpy as np
import pandas as pd
import platformdirs
import pytest
import soundfile
from safetensors.numpy import save_file

from churn_engine.settings import VoiceSettings

PITCHES = {"anger": 330, "happiness": 240, "neutral": 150, "sadness": 95}


def voice(emotion, seconds=1.0, rate=16000, speaker=0):
    """Syllables of a buzz whose pitch tells the emotion, and differs a little by speaker."""
    time = np.arange(int(seconds * rate)) / rate
    pitch = PITCHES[emotion] * (1 + 0.004 * speaker)
    buzz = sum(np.sin(2 * np.pi * pitch * overtone * time) / overtone for overtone in range(1, int(3500 / pitch)))
    return 0.2 * buzz * np.sin(2 * np.pi * 2 * time) ** 2


def write_weights(folder, seed):
    random, tensors, width = np.random.default_rng(seed), {}, 3
    for layer in (0, 2, 5, 7, 10, 12, 14):
        tensors[f"features.{layer}.weight"] = random.normal(0, (2 / 9 / width) ** 0.5, (6, width, 3, 3)).astype("f4")
        tensors[f"features.{layer}.bias"] = random.normal(0.1, 0.1, width := 6).astype("f4")
    save_file(tensors, folder / "model.safetensors")
    return VoiceSettings(weights=str(folder))


@pytest.fixture(scope="session", name="voice")
def voice_fixture():
    return voice


@pytest.fixture(scope="session")
def narrow_vgg(tmp_path_factory):
    return write_weights(tmp_path_factory.mktemp("weights"), seed=0)


@pytest.fixture
def other_vgg(tmp_path):
    return write_weights(tmp_path, seed=1)


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(platformdirs, "user_cache_path", lambda name: folder)
        yield folder / "voice"


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """Two clips of each emotion by each of four speakers."""
    folder, rows = tmp_path_factory.mktemp("clips"), []
    for speaker in range(4):
        for emotion in PITCHES:
            for seconds in (0.8, 1.3):
                path = folder / f"{speaker}-{emotion}-{seconds}.wav"
                soundfile.write(path, voice(emotion, seconds, speaker=speaker), 16000)
                rows.append({"audio": str(path), "emotion": emotion, "speaker": str(speaker)})
    return pd.DataFrame(rows)
