"""The voice model's accuracy on EmoDB, each speaker left out in turn, beside the paper's map; and its speed.

python benchmarks/voice_accuracy.py [accuracy] [speed]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
import soundfile
from scipy import ndimage

from churn_engine.reports.tiers import VoiceFigures
from churn_engine.settings import VoiceSettings
from churn_engine.tiers.voice.audio import RATE, brightness, over_telephone, separated
from churn_engine.tiers.voice.calls import labelled_clips, read_calls
from churn_engine.tiers.voice.head import Examples, fit_head, held_out_emotions, speaker_folds
from churn_engine.tiers.voice.listener import TELEPHONE_SNR_DB, Listener, Vgg, pooled
from churn_engine.tiers.voice.training import CONDITIONS, VIEWS, baseline_emotions, figures, read_examples
from churn_engine.wording import ReportTable

EMODB = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")).resolve() / "data/emodb"
EMODB_RATE = 16000


def paper_map(samples: np.ndarray) -> np.ndarray:
    """The mean of the harmonic and percussive log Mel maps, and the log Mel spectrogram, at VGG16's 224 × 224.

    The paper gives two maps and no sizes. The third colour, their mean, and the sizes are ours.
    """
    power = np.abs(librosa.stft(samples, n_fft=1024, hop_length=160)) ** 2
    harmonic, percussive, whole = brightness(librosa.feature.melspectrogram(S=separated(power), sr=EMODB_RATE))
    image = np.stack([mean := (harmonic + percussive) / 2, whole, (mean + whole) / 2])
    return ndimage.zoom(image, [1, 224 / image.shape[1], 224 / image.shape[2]], order=1)


def paper_examples(clips: pd.DataFrame) -> Examples:
    vgg, random, rows = Vgg(VoiceSettings().weights, blocks=5), np.random.default_rng(0), []
    for condition in CONDITIONS:
        for audio in clips["audio"]:
            samples = soundfile.read(audio, dtype="float32")[0]
            if condition == "telephone":
                narrow = librosa.resample(samples, orig_sr=EMODB_RATE, target_sr=RATE)
                noisy = over_telephone(narrow, random.uniform(*TELEPHONE_SNR_DB), random)
                samples = librosa.resample(noisy, orig_sr=RATE, target_sr=EMODB_RATE)
            blocks = vgg(paper_map(samples)[None])
            rows.append({"output": blocks[4].ravel(), **pooled(blocks[2][0], "block 3")})
    emotions, speakers = (np.tile(clips[name].to_numpy(str), len(CONDITIONS)) for name in ("emotion", "speaker"))
    parts = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return Examples(parts, emotions, speakers, speaker_folds(speakers, emotions), np.repeat(CONDITIONS, len(clips)))


def without_telephone_training(examples: Examples) -> np.ndarray:
    predicted = np.empty_like(examples.emotions)
    for fold in np.unique(examples.folds):
        held = examples.folds == fold
        head, _ = fit_head(examples.rows(~held & (examples.conditions == "recorded")), VIEWS)
        predicted[held] = head.predict(examples.rows(held).parts)
    return predicted


def accuracy(clips: pd.DataFrame) -> ReportTable:
    ours, papers = read_examples(clips, Listener(VoiceSettings()), {}), paper_examples(clips)
    block_3 = [("block 3 mean",), ("block 3 mean", "block 3 spread")]
    results = {
        "The product": figures(ours, held_out_emotions(ours, VIEWS)),
        "The same, not trained on telephone copies": figures(ours, without_telephone_training(ours)),
        "The paper's map, VGG16's last block": figures(papers, held_out_emotions(papers, [("output",)])),
        "The paper's map, block 3 pooled over time": figures(papers, held_out_emotions(papers, block_3)),
        "MFCC statistics, logistic regression": figures(ours, baseline_emotions(ours)),
    }
    rows = [
        [name, *(_with_interval(found[condition]) for condition in CONDITIONS), found["recorded"].emotion_recall]
        for name, found in results.items()
    ]
    return ReportTable(
        title=f"Balanced accuracy on {len(clips)} clips, negative against positive (95% interval)",
        columns=["Model", "As recorded", "Telephone with noise", "Four emotions, as recorded"],
        rows=rows,
        formats=["text", "text", "text", "metric"],
    )


def _with_interval(found: VoiceFigures) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(found.balanced_accuracy, *found.interval)


def speed(clips: pd.DataFrame) -> ReportTable:
    """From the file to its features, with no cache, once the libraries are loaded."""
    listener, paths, rows = Listener(VoiceSettings(cache_days=0)), [Path(audio) for audio in clips["audio"][:120]], []
    listener.features(paths[0])
    with tempfile.TemporaryDirectory() as folder:
        call = Path(folder) / "call.mp3"
        soundfile.write(call, np.concatenate([soundfile.read(path)[0] for path in paths]), EMODB_RATE)
        for name, files in {f"{len(paths)} FLAC clips": paths, "One MP3 call": [call]}.items():
            seconds = sum(soundfile.info(path).duration for path in files)
            wall, cpu = time.perf_counter(), time.process_time()
            for path in files:
                listener.features(path)
            rows.append([name, seconds, seconds / (time.process_time() - cpu), seconds / (time.perf_counter() - wall)])
    return ReportTable(
        title=f"Seconds of audio, on {os.cpu_count()} cores",
        columns=["Input", "In all", "Per CPU-second", "Per second"],
        rows=rows,
        formats=["text", "count", "count", "count"],
    )


def main() -> None:
    table = pd.read_csv(EMODB / "clips.csv", dtype=str)
    clips = labelled_clips(read_calls(table.assign(audio=[str(EMODB / file) for file in table["file"]])))
    parts = {"accuracy": accuracy, "speed": speed}
    for name in sys.argv[1:] or parts:
        print(parts[name](clips).markdown(), end="\n\n")


if __name__ == "__main__":
    main()
