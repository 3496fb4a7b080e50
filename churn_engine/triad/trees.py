"""The boosted form's trees: grown for all folds in step, and stopped by their pooled held-out loss."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import xgboost as xgb

from churn_engine import boosting
from churn_engine.evaluation.metrics import Floats, log_loss
from churn_engine.triad.estimator import Fold, Integers, Training
from churn_engine.triad.screening import ONE_LEVEL_A_SPLIT

COMMON = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "max_bin": 64,
    "seed_per_iteration": True,  # or the samples would depend on which thread grows which fold
    **ONE_LEVEL_A_SPLIT,
}
PATIENCE = 2


@dataclass(frozen=True)
class Recipe:
    """XGBoost's parameters, and how long to go on."""

    parameters: Mapping[str, Any]
    most_rounds: int = 400
    rounds_per_check: int = 10
    may_be_empty: bool = True


@dataclass(frozen=True)
class Trees:
    """A booster, the inputs that it reads, and what its output is multiplied by."""

    booster: xgb.Booster
    columns: list[str]
    weight: float = 1.0

    @cached_property
    def path_length(self) -> float:
        """About the total depth of all leaves, which the time for a row's Shapley values is proportional to."""
        leaves = np.array([tree.count("leaf=") for tree in self.booster.get_dump()])
        return float(leaves @ np.log2(leaves))

    def save(self, path: Path) -> None:
        self.booster.set_attr(columns=json.dumps(self.columns), weight=repr(float(self.weight)))
        self.booster.save_model(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        booster = xgb.Booster(model_file=path)
        return cls(booster, json.loads(str(booster.attr("columns"))), float(booster.attr("weight") or 1))


@dataclass(frozen=True)
class BoostedAgent:
    """Its output, the weighted sum of its boosters, is what it adds to the log-odds that it started from."""

    boosters: Sequence[Trees]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for trees in self.boosters for name in trees.columns))

    def output(self, values: pd.DataFrame) -> Floats:
        outputs = [trees.weight * boosting.margins(trees.booster, matrix) for trees, _, matrix in self._read(values)]
        return np.asarray(np.sum(outputs, axis=0))

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        added = np.zeros(values.shape)
        for trees, places, matrix in self._read(values):
            added[:, places] += trees.weight * boosting.contributions(trees.booster, matrix)[:, :-1]
        return pd.DataFrame(added, columns=values.columns)

    def interactions(self, values: pd.DataFrame) -> Floats:
        """Rows x inputs x inputs."""
        joint = np.zeros((*values.shape, values.shape[1]))
        for trees, places, matrix in self._read(values):
            joint[:, places[:, None], places] += trees.weight * boosting.interactions(trees.booster, matrix)
        return joint

    def _read(self, values: pd.DataFrame) -> Iterator[tuple[Trees, Integers, boosting.Matrix]]:
        """Each booster, the places of its inputs among `columns`, which `values` has in order, and those inputs."""
        matrix = boosting.to_matrix(values)
        for trees in self.boosters:
            places = np.array([self.columns.index(name) for name in trees.columns])
            yield trees, places, matrix.take(places, axis=1)

    def times(self, factor: float) -> list[Trees]:
        return [replace(trees, weight=float(factor * trees.weight)) for trees in self.boosters]

    def save(self, stem: Path) -> None:
        for number, trees in enumerate(self.boosters):
            trees.save(_path(stem, number))

    @classmethod
    def load(cls, stem: Path) -> Self:
        further = takewhile(Path.exists, (_path(stem, number) for number in count(1)))
        return cls([Trees.load(path) for path in (_path(stem, 0), *further)])


def _path(stem: Path, number: int) -> Path:
    return stem.with_suffix(f".{number}.ubj" if number else ".ubj")


@dataclass(frozen=True)
class Grown:
    """Each fold's agent, and their output for the rows of `Training.held`."""

    agents: list[BoostedAgent]
    held_output: Floats


def grow(training: Training, recipe: Recipe, columns: Sequence[list[str]], starts: Sequence[Floats]) -> Grown:
    """A booster for each fold, on its `columns` and from its log-odds in `starts`.

    All get the number of rounds with the least pooled loss, so that no fold is tuned to its own held-out rows.
    """
    outcome = training.outcome[training.held]
    start = np.concatenate([log_odds[fold.held] for fold, log_odds in zip(training.folds, starts, strict=True)])
    output, step = np.zeros(len(start)), recipe.rounds_per_check
    best_rounds, best_output, best_loss = 0, output, log_loss(outcome, start) if recipe.may_be_empty else np.inf
    with boosting.side_by_side(len(training.folds)) as pool:
        growing = list(pool.map(lambda *fold: _Growing(training, recipe, *fold), training.folds, columns, starts))
        for rounds in range(step, recipe.most_rounds + 1, step):
            output = output + np.concatenate(list(pool.map(_Growing.advance, growing)))
            if (loss := log_loss(outcome, start + output)) < best_loss:
                best_rounds, best_output, best_loss = rounds, output, loss
            elif rounds - best_rounds >= PATIENCE * step:
                break
    return Grown([fold.after(best_rounds) for fold in growing], best_output)


class _Growing:
    """One fold's booster while it is being trained."""

    def __init__(self, training: Training, recipe: Recipe, fold: Fold, columns: list[str], start: Floats) -> None:
        values, threads = training.values[columns], boosting.most_threads(len(fold.train) * len(columns))
        matrix, parameters = boosting.to_matrix(values), {**COMMON, **recipe.parameters}
        self.columns, self.held, self.step = columns, matrix[fold.held], recipe.rounds_per_check
        self.train = boosting.training_matrix(
            matrix[fold.train],
            boosting.feature_types(values),
            training.outcome[fold.train],
            parameters["max_bin"],
            base_margin=start[fold.train],
            nthread=threads,
        )
        self.booster = xgb.Booster({**parameters, "seed": fold.seed, "nthread": threads}, [self.train])

    def advance(self) -> Floats:
        """Boosts until the next check, and gives what that adds to the held-out rows' log-odds."""
        first = self.booster.num_boosted_rounds()
        for number in range(first, first + self.step):
            self.booster.update(self.train, number)
        return boosting.margins(self.booster, self.held, (first, first + self.step)) if len(self.held) else np.empty(0)

    def after(self, rounds: int) -> BoostedAgent:
        booster = self.booster[:rounds] if rounds else xgb.train(COMMON, self.train, 0)  # a slice cannot be empty
        return BoostedAgent([Trees(booster, self.columns)])
