"""Features as a dense, standardised matrix, for the learners that cannot take blanks, categories or long tails."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import BATCH_ROWS
from churn_engine.schema import Strict

RAREST_LEVEL = 0.01
FARTHEST = 4.0  # standard deviations: later months must not carry a model far outside what it has seen


class Term(Strict):
    """One column of the matrix: a number, or one level of a category."""

    feature: str
    level: int | None
    median: float = 0.0
    spread: float = 1.0
    mean: float = 0.0
    deviation: float = 1.0


class Encoder(Strict):
    """Tails are drawn in with asinh, and a blank becomes the mean. Columns that do not vary are dropped."""

    terms: tuple[Term, ...]

    @classmethod
    def fit(cls, values: pd.DataFrame) -> Self:
        terms = [Term(feature=name, level=level) for name in sorted(values) for level in _levels(values[name])]
        raw = pd.DataFrame(_raw(values, terms))
        raw = raw.loc[:, raw.max() > raw.min()]
        median = raw.median()
        spread = 2 * (raw - median).abs().mean()
        drawn_in = pd.DataFrame(np.arcsinh((raw - median) / spread))
        fitted = pd.DataFrame(
            {"median": median, "spread": spread, "mean": drawn_in.mean(), "deviation": drawn_in.std()}
        )
        return cls(terms=tuple(terms[at].model_copy(update=row) for at, row in fitted.to_dict("index").items()))

    def only(self, positions: Sequence[int]) -> Self:
        return type(self)(terms=tuple(self.terms[position] for position in positions))

    def transform(self, values: pd.DataFrame) -> Floats:
        fitted = [(term.median, term.spread, term.mean, term.deviation) for term in self.terms]
        median, spread, mean, deviation = np.reshape(fitted, (-1, 4)).T
        matrix = (np.arcsinh((_raw(values, self.terms) - median) / spread) - mean) / deviation
        return np.asarray(np.where(np.isnan(matrix), 0.0, matrix.clip(-FARTHEST, FARTHEST)))

    def apply(self, predict: Callable[[Floats], Floats], values: pd.DataFrame) -> Floats:
        """In batches, so that the dense matrix of a large bank is never held whole."""
        starts = range(0, len(values), BATCH_ROWS)
        return np.concatenate([[], *(predict(self.transform(values.iloc[at : at + BATCH_ROWS])) for at in starts)])


def _levels(column: pd.Series) -> Sequence[int | None]:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return [None]
    shares = column.cat.codes.value_counts(normalize=True)
    return sorted(shares.index[shares >= RAREST_LEVEL].tolist())


def _raw(values: pd.DataFrame, terms: Sequence[Term]) -> Floats:
    matrix = np.empty((len(values), len(terms)), order="F")
    for position, term in enumerate(terms):
        column = values[term.feature]
        matrix[:, position] = column.to_numpy() if term.level is None else column.cat.codes.to_numpy() == term.level
    return matrix
