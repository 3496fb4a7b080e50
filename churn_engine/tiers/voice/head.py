"""The trained head: ridge regression from pooled activations to emotions, chosen and judged by speaker."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.tiers.voice.calls import CLASSES

Array = NDArray[np.floating]
Names = NDArray[np.str_]
Parts = dict[str, NDArray[np.float32]]  # named groups of features
View = tuple[str, ...]  # the parts that one candidate reads

PENALTIES = (0.05, 0.4)
SPEAKER_VARIANCES = (0.0, 1.0)
INTERCEPT_VARIANCE = 10.0
AVERAGED = 5
MAX_FOLDS = 10


@dataclass(frozen=True)
class Examples:
    """A row for each copy of a labelled clip. A speaker's rows share one fold."""

    parts: Parts
    emotions: Names
    speakers: Names
    folds: NDArray[np.int_]
    conditions: Names  # which copy it is

    def rows(self, mask: NDArray[np.bool_]) -> Self:
        parts = {name: part[mask] for name, part in self.parts.items()}
        return type(self)(parts, self.emotions[mask], self.speakers[mask], self.folds[mask], self.conditions[mask])


@dataclass(frozen=True)
class Head:
    """A linear score for each emotion. It holds nothing of any one recording."""

    emotions: tuple[str, ...]
    weights: Parts
    intercept: Array

    def predict(self, parts: Parts) -> Names:
        """The emotion of one clip's features, or of each row of them."""
        scores = self.intercept + sum(parts[name] @ weights for name, weights in self.weights.items())
        return np.asarray(np.array(self.emotions)[scores.argmax(axis=-1)])

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"emotions": self.emotions, "intercept": self.intercept, **self.weights}
        np.savez(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        return cls(emotions=tuple(arrays.pop("emotions").tolist()), intercept=arrays.pop("intercept"), weights=arrays)


@dataclass(frozen=True)
class Candidate:
    view: View
    penalty: float
    speaker_variance: float
    balanced_accuracy: float  # on the training speakers, each left out in turn
    duals: Array


def is_negative(emotions: Names) -> NDArray[np.bool_]:
    return np.isin(emotions, [emotion for emotion, side in CLASSES.items() if side == "negative"])


def balanced_accuracy(truth: Names, predicted: Names) -> float:
    """For negative against positive: the mean of the two classes' recall."""
    negative = is_negative(truth)
    right = negative == is_negative(predicted)
    return float(np.mean([right[negative == side].mean() for side in np.unique(negative)]))


def speaker_folds(speakers: Names, emotions: Names) -> NDArray[np.int_]:
    """A fold for each speaker. Many speakers are dealt into `MAX_FOLDS`, alike in their mix of classes."""
    order = pd.Series(is_negative(emotions)).groupby(speakers).mean().sort_values(kind="stable").index
    return np.asarray(order.get_indexer(speakers) % MAX_FOLDS)


def fit_head(examples: Examples, views: Sequence[View]) -> tuple[Head, list[Candidate]]:
    """The mean of the candidates that do best on left-out speakers: among few, the single best is mostly luck."""
    scalings = {name: _scaling(examples.parts[name]) for name in dict.fromkeys(name for view in views for name in view)}
    scaled = {name: (examples.parts[name] - centre) / scale for name, (centre, scale) in scalings.items()}
    kernels = {name: (rows @ rows.T).astype(float) for name, rows in scaled.items()}
    candidates = [_candidate(examples, kernels, *choice) for choice in product(views, PENALTIES, SPEAKER_VARIANCES)]
    best = sorted(candidates, key=lambda candidate: -candidate.balanced_accuracy)[:AVERAGED]
    intercept = INTERCEPT_VARIANCE * np.sum([candidate.duals for candidate in best], axis=(0, 1))
    weights = {}
    for name, (centre, scale) in scalings.items():
        if duals := [candidate.duals / len(candidate.view) for candidate in best if name in candidate.view]:
            weights[name] = (scaled[name].T @ np.sum(duals, axis=0) / scale[:, None]).astype(np.float32)
            intercept = intercept - centre @ weights[name]
    return Head(tuple(np.unique(examples.emotions).tolist()), weights, intercept), best


def held_out_emotions(examples: Examples, views: Sequence[View]) -> Names:
    """Each row's emotion by a head that was scaled, chosen and fitted without that row's speaker."""
    predicted = np.empty_like(examples.emotions)
    for fold in np.unique(examples.folds):
        held = examples.folds == fold
        predicted[held] = fit_head(examples.rows(~held), views)[0].predict(examples.rows(held).parts)
    return predicted


def _scaling(part: Array) -> tuple[Array, Array]:
    # The floor keeps a filter that hardly ever fires from being blown up.
    spread = part.std(axis=0)
    return part.mean(axis=0), (spread + 0.1 * spread.mean() + 1e-6) * part.shape[1] ** 0.5


def _candidate(examples: Examples, kernels: dict[str, Array], view: View, penalty: float, variance: float) -> Candidate:
    """Ridge in its dual form, since features far outnumber clips. Each emotion weighs the same in all."""
    emotions, codes, counts = np.unique(examples.emotions, return_inverse=True, return_counts=True)
    targets = np.eye(len(emotions))[codes]
    # An intercept for each speaker absorbs what is peculiar to a voice; a new speaker gets none.
    speakers = np.unique(examples.speakers, return_inverse=True)[1]
    noise = np.diag(penalty * counts[codes] / counts.mean()) + variance * (speakers[:, None] == speakers)
    inverse = np.linalg.inv(sum(kernels[name] for name in view) / len(view) + INTERCEPT_VARIANCE + noise)
    duals = inverse @ targets
    left_out = targets.copy()
    for fold in np.unique(examples.folds):
        # The residuals of a ridge fitted without a fold follow from the full fit, with no refit.
        held = examples.folds == fold
        left_out[held] -= np.linalg.solve(inverse[np.ix_(held, held)], duals[held])
    accuracy = balanced_accuracy(examples.emotions, emotions[left_out.argmax(axis=1)])
    return Candidate(view, penalty, variance, accuracy, duals)
