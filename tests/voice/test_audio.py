import os
import time
import tracemalloc

import librosa
import numpy as np
import pytest
import soundfile
from safetensors.numpy import load_file
from scipy import signal

from churn_engine.errors import UserError
from churn_engine.settings import VoiceSettings
from churn_engine.tiers.voice.audio import RATE, Unusable, over_telephone, separated, speech_windows
from churn_engine.tiers.voice.listener import Listener, Vgg

NOISE = np.random.default_rng(0).normal(0, 0.05, 32000)


def written(path, samples, rate=16000, **options):
    soundfile.write(path, samples, rate, **options)
    return path


def speech(path, channel=None):
    return np.concatenate(list(speech_windows(path, channel)))


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize(("suffix", "rate"), [("wav", 8000), ("flac", 96000), ("mp3", 44100), ("ogg", 22050)])
def test_each_format_gives_the_same_sound_in_windows_as_when_read_whole(tmp_path, voice, suffix, rate):
    path = written(tmp_path / f"call.{suffix}", voice("neutral", 13.5, rate), rate)
    whole = librosa.resample(soundfile.read(path)[0], orig_sr=rate, target_sr=RATE)
    windows = list(speech_windows(path, None))
    assert len(windows) == 3
    for index, window in enumerate(windows):
        start = round(index * len(whole) / 3)
        assert np.corrcoef(window, whole[start : start + len(window)])[0, 1] > 0.999


def test_the_client_channel_leaves_out_the_other_voice(tmp_path, voice):
    stereo = written(tmp_path / "stereo.wav", np.column_stack([voice("anger"), voice("neutral")]))
    mono = written(tmp_path / "mono.wav", voice("neutral"))
    assert [pitch(speech(*source)) for source in [(stereo, 1), (stereo, 2), (mono, 2)]] == [330, 150, 150]
    with pytest.raises(Unusable, match="no channel 3"):
        speech(stereo, 3)
    with pytest.raises(Unusable, match=r"set voice\.channel"):
        speech(stereo)
    for gain in (0, 0.5):
        one_voice = written(tmp_path / "one.wav", np.column_stack([voice("neutral"), gain * voice("neutral")]))
        assert pitch(speech(one_voice)) == 150


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(32000), "silent"),
        (NOISE, "without speech"),
        (np.sin(np.arange(32000) * 0.2), "without speech"),
        (np.eye(1, 32000, 9000)[0], "without speech"),
        (NOISE[:3000], "too short"),
        (NOISE[:0], "too short"),
        (NOISE * np.nan, "not numbers"),
    ],
)
def test_a_recording_without_speech_is_unusable(tmp_path, samples, reason):
    with pytest.raises(Unusable, match=reason):
        speech(written(tmp_path / "call.wav", samples, subtype="FLOAT"))


def test_pauses_are_cut(tmp_path, voice):
    path = written(tmp_path / "call.wav", np.concatenate([voice("anger"), np.zeros(48000), voice("anger")]))
    assert 2 <= len(speech(path)) / RATE < 2.4


def test_the_telephone_line_has_its_band_and_its_noise():
    time = np.arange(4 * RATE) / RATE
    tones = np.sin(2 * np.pi * 60 * time) + np.sin(2 * np.pi * 1000 * time)
    power = np.abs(np.fft.rfft(over_telephone(tones, 10, np.random.default_rng(0)))) ** 2
    assert power[4 * 60] < power[4 * 1000] / 1e4
    assert power[4 * 1000] / (power.sum() - power[4 * 1000]) == pytest.approx(10, rel=0.05)


def test_separation_agrees_with_librosa(voice):
    magnitude = np.abs(librosa.stft(voice("anger", 2) + NOISE, n_fft=256))
    expected = np.stack([*librosa.decompose.hpss(magnitude, kernel_size=17), magnitude]) ** 2
    np.testing.assert_allclose(separated(magnitude**2), expected, rtol=1e-6)


def test_the_network_agrees_with_plain_convolution(narrow_vgg):
    tensors = load_file(f"{narrow_vgg.weights}/model.safetensors")
    image = np.random.default_rng(0).random((3, 8, 12), dtype=np.float32)
    expected = ((image.T - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).T
    for layer in (0, 2):
        padded = np.pad(expected, ((0, 0), (1, 1), (1, 1)))
        filters = zip(tensors[f"features.{layer}.weight"], tensors[f"features.{layer}.bias"], strict=True)
        expected = np.array([signal.correlate(padded, weight, "valid")[0] + bias for weight, bias in filters]).clip(0)
    expected = expected.reshape(6, 4, 2, 6, 2).max(axis=(2, 4))
    np.testing.assert_allclose(Vgg(narrow_vgg.weights, 1)(image[None])[0][0], expected, atol=1e-4)


def test_a_folder_without_weights_names_the_remedy(tmp_path):
    with pytest.raises(UserError, match=r"set voice\.weights"):
        Listener(VoiceSettings(weights=str(tmp_path)))
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(UserError, match="is not VGG16"):
        Listener(VoiceSettings(weights=str(tmp_path)))


def test_a_long_quiet_call_has_the_features_of_its_sound_and_needs_no_more_memory(tmp_path, narrow_vgg, voice):
    listener, found, peaks = Listener(narrow_vgg.model_copy(update={"cache_days": 0})), [], []
    listener.features(written(tmp_path / "first.wav", voice("anger")))
    for repeats, volume in [(2, 1), (20, 0.1)]:
        path = written(tmp_path / "call.wav", np.tile(voice("anger", 6), repeats) * volume, subtype="FLOAT")
        tracemalloc.start()
        found.append(np.concatenate(list(listener.features(path).values())))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    np.testing.assert_allclose(*found, atol=0.01)
    assert peaks[1] < 1.2 * peaks[0]


def test_the_cache_goes_by_content_and_weights_mends_itself_and_expires(tmp_path, narrow_vgg, other_vgg, voice, cache):
    listener, path = Listener(narrow_vgg), written(tmp_path / "a.wav", voice("anger"))
    first = listener.features(path)["mfcc"]
    (entry,) = cache.iterdir()
    inode = entry.stat().st_ino
    assert listener.features(written(tmp_path / "b.wav", voice("anger")))["mfcc"].tolist() == first.tolist()
    assert [found.stat().st_ino for found in cache.iterdir()] == [inode]

    entry.write_bytes(b"damaged")
    assert listener.features(path)["mfcc"].tolist() == first.tolist()
    Listener(other_vgg).features(path)
    assert listener.features(written(path, voice("sadness")))["mfcc"].tolist() != first.tolist()
    assert len(list(cache.iterdir())) == 3

    os.utime(entry, (time.time() - 91 * 86400,) * 2)
    Listener(narrow_vgg)
    assert not entry.exists() and len(list(cache.iterdir())) == 2
    Listener(narrow_vgg.model_copy(update={"cache_days": 0})).features(path)
    assert not list(cache.iterdir())
