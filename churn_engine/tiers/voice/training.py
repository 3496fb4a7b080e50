"""From labelled clips to a head, and its figures on speakers that it never heard."""

import logging
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from churn_engine.reports.tiers import HeadCandidate, HeadReport, VoiceFigures
from churn_engine.tiers.voice.calls import CLASSES, require_enough
from churn_engine.tiers.voice.head import (
    Examples,
    Head,
    Names,
    balanced_accuracy,
    fit_head,
    held_out_emotions,
    is_negative,
    speaker_folds,
)
from churn_engine.tiers.voice.listener import BLOCKS, Listener, content_hash, each_usable

log = logging.getLogger(__name__)

# The head's cost grows with the cube of the clips.
MAX_CLIPS = 1000
CONDITIONS = ("recorded", "telephone")
VIEWS = [
    tuple(f"{name} block {block} {pooling}" for name in maps for pooling in poolings)
    for maps, block, poolings in product(
        [("plain",), ("levelled",), ("plain", "levelled")], BLOCKS, [("mean",), ("mean", "spread")]
    )
]


def read_examples(labelled: pd.DataFrame, listener: Listener, unusable: dict[str, str]) -> Examples:
    """Every clip as recorded, then every clip over a telephone line. Clips that fail are entered in `unusable`."""
    hashes = each_usable(labelled["audio"], content_hash, unusable)
    clips = _training_clips(labelled.assign(content=labelled["audio"].map(hashes)).dropna(subset="content"))
    log.info("Listening to %d labelled clips, as recorded and over a simulated telephone line", len(clips))
    copies = each_usable(
        clips["audio"], lambda path: (listener.features(path), listener.features(path, True)), unusable
    )
    clips = clips[clips["audio"].isin(copies)]
    require_enough(clips, unusable)
    rows = [copies[audio][copy] for copy in range(len(CONDITIONS)) for audio in clips["audio"]]
    emotions, speakers = (np.tile(clips[name].to_numpy(str), len(CONDITIONS)) for name in ("emotion", "speaker"))
    parts = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return Examples(parts, emotions, speakers, speaker_folds(speakers, emotions), np.repeat(CONDITIONS, len(clips)))


def _training_clips(clips: pd.DataFrame) -> pd.DataFrame:
    """Each recording once, in an order that depends on content alone, with labels of one kind."""
    classes = clips["emotion"].map(CLASSES)
    detailed = clips["emotion"] != classes
    clips = clips[detailed] if detailed.mean() >= 0.9 else clips.assign(emotion=classes)
    clips = clips.sort_values(["content", "emotion", "speaker"]).drop_duplicates("content")
    # The cut falls on the commonest emotions.
    turn = clips.groupby("emotion").cumcount()
    return clips.loc[turn.sort_values(kind="stable").index[:MAX_CLIPS]]


def train_head(examples: Examples, *, speakers_known: bool) -> tuple[Head, HeadReport]:
    log.info("Judging the voice model on speakers left out in turn")
    predicted = held_out_emotions(examples, VIEWS)
    baseline = baseline_emotions(examples)
    head, chosen = fit_head(examples, VIEWS)
    report = HeadReport(
        clips=len(predicted) // len(CONDITIONS),
        speakers=len(set(examples.speakers)),
        folds=len(set(examples.folds)),
        emotions=list(head.emotions),
        model=figures(examples, predicted),
        baseline=figures(examples, baseline),
        chosen=[
            HeadCandidate(features=list(one.view), penalty=one.penalty, speaker_intercepts=bool(one.speaker_variance))
            for one in chosen
        ],
        speakers_known=speakers_known,
    )
    return head, report


def baseline_emotions(examples: Examples) -> Names:
    """Held-out emotions by logistic regression on cepstral statistics, fitted for each condition apart."""
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
    predicted = np.empty_like(examples.emotions)
    for condition in np.unique(examples.conditions):
        rows = examples.conditions == condition
        folds = PredefinedSplit(examples.folds[rows])
        predicted[rows] = cross_val_predict(model, examples.parts["mfcc"][rows], examples.emotions[rows], cv=folds)
    return predicted


def figures(examples: Examples, predicted: Names) -> dict[str, VoiceFigures]:
    """The held-out figures under each condition."""
    masks = {condition: examples.conditions == condition for condition in np.unique(examples.conditions).tolist()}
    return {
        name: _figures(examples.emotions[mask], predicted[mask], examples.speakers[mask])
        for name, mask in masks.items()
    }


def _figures(truth: Names, predicted: Names, speakers: Names) -> VoiceFigures:
    negative, flagged, emotions = is_negative(truth), is_negative(predicted), np.unique(truth)
    confusion = np.array([[np.sum((truth == row) & (predicted == column)) for column in emotions] for row in emotions])
    return VoiceFigures(
        balanced_accuracy=balanced_accuracy(truth, predicted),
        interval=_speaker_interval(truth, predicted, speakers),
        negative_recall=float(flagged[negative].mean()),
        positive_recall=float(1 - flagged[~negative].mean()),
        emotion_recall=float(np.mean(confusion.diagonal() / confusion.sum(axis=1))),
        confusion=confusion.tolist(),
    )


def _speaker_interval(truth: Names, predicted: Names, speakers: Names) -> list[float]:
    """A 95% bootstrap interval that resamples whole speakers, since one speaker's clips err together."""
    groups = [np.flatnonzero(speakers == speaker) for speaker in np.unique(speakers)]
    draws = np.random.default_rng(0).integers(len(groups), size=(500, len(groups)))
    samples = (np.concatenate([groups[index] for index in draw]) for draw in draws)
    accuracies = [balanced_accuracy(truth[rows], predicted[rows]) for rows in samples]
    return [float(bound) for bound in np.quantile(accuracies, [0.025, 0.975])]
