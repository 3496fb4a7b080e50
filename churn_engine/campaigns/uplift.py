"""Whom a randomised campaign helps: uplift out of fold, and whether it ranks clients better than risk does.

The model is an R-learner (Nie and Wager, 2021). What a model of risk leaves unexplained, signed by the client's group,
is on average that client's effect, so any regression can learn from it. The signal is faint, so the regression is the
mean of a line, on the columns that a lasso picks, and a few shallow trees.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import Lasso

from churn_engine.analysis.chance import needed, ratio
from churn_engine.boosting import most_threads
from churn_engine.errors import Unsupported

Numbers = NDArray[np.float64]
FOLDS = 5
FEWEST_IN_GROUP, FEWEST_LEAVERS = 100, 20
MOST_LEVELS = 20
LASSO_ERRORS = 2.75  # the standard errors that a slope must reach to be kept
SPLIT_ERRORS = 4.0  # and by which the two sides of a split must differ
TREES = {"max_depth": 2, "eta": 0.15, "max_bin": 16}
ROUNDS = 20


@dataclass(frozen=True)
class RankEncoding:
    """Numbers as ranks, so that no outlier steers the model, and categories as their commonest values."""

    quantiles: dict[str, Numbers]
    levels: dict[str, list[object]]

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        known = {str(name): values.dropna() for name, values in table.items() if values.count()}
        numbers = {name: values.to_numpy(float) for name, values in known.items() if values.dtype.kind in "biuf"}
        quantiles = {name: np.quantile(values, np.linspace(0, 1, 101)) for name, values in numbers.items()}
        counts = {name: values.value_counts() for name, values in known.items() if name not in numbers}
        return cls(quantiles, {name: list(count.index[:MOST_LEVELS]) for name, count in counts.items()})

    @property
    def sources(self) -> list[str]:
        return [*self.quantiles, *(name for name, levels in self.levels.items() for _ in levels)]

    def matrix(self, table: pd.DataFrame) -> Numbers:
        columns = []
        for name, cuts in self.quantiles.items():
            values = table[name].to_numpy(float, na_value=np.nan)
            ranks = (np.searchsorted(cuts, values, "left") + np.searchsorted(cuts, values, "right")) / (2 * len(cuts))
            columns.append(np.where(np.isnan(values), 0.5, ranks))
        for name, levels in self.levels.items():
            columns += [table[name].isin([level]).to_numpy(float) for level in levels]
        return np.column_stack(columns)


class _Learner:
    """Learns the effect as a multiple of `scale`, to which the signal's variance is taken to be proportional."""

    def __init__(self, matrix: Numbers, signal: Numbers, scale: Numbers) -> None:
        target, weights = signal / scale, scale / scale.mean()
        self._level, self._centre = np.average(target, weights=weights), np.average(matrix, 0, weights)
        self._spread = np.maximum(np.sqrt(np.average((matrix - self._centre) ** 2, 0, weights)), 1e-9)
        rows = (matrix - self._centre) / self._spread * np.sqrt(weights)[:, None]
        rest = (target - self._level) * np.sqrt(weights)
        penalty = max(LASSO_ERRORS * rest.std() / np.sqrt(len(rest)), 1e-9)
        kept = Lasso(penalty, fit_intercept=False, precompute=True, tol=1e-3).fit(rows, rest).coef_ != 0
        self.slopes = np.zeros(len(kept))
        self.slopes[kept] = np.linalg.lstsq(rows[:, kept], rest, rcond=1e-6)[0]  # the lasso's own are too small
        self._trees = _trees(matrix, target, weights, gamma=SPLIT_ERRORS**2 * rest.var())

    def predict(self, matrix: Numbers, scale: Numbers) -> Numbers:
        line = self._level + (matrix - self._centre) / self._spread @ self.slopes
        return np.asarray(scale * (line + self._trees.inplace_predict(matrix)) / 2)


def _trees(matrix: Numbers, target: Numbers, weights: Numbers | None = None, **options: float) -> xgb.Booster:
    threads = most_threads(matrix.size) or 0
    rows = xgb.QuantileDMatrix(matrix, target, weight=weights, max_bin=int(TREES["max_bin"]), nthread=threads)
    sizes = {"min_child_weight": max(len(target) // 30, 20), "nthread": threads}
    return xgb.train({**TREES, **sizes, **options}, rows, ROUNDS)


def _scale(risk: ArrayLike | None, usual: float, rows: int) -> Numbers:
    """The variance of leaving, in proportion to which a constant effect on the log-odds lowers the risk.

    Half of it is from the campaign's `usual` risk, or one leaver with a very low score would outweigh all others.
    """
    if risk is None:
        return np.ones(rows)
    chance = (np.asarray(risk, dtype=float) + usual) / 2
    return np.asarray(chance * (1 - chance))


class Uplift:
    """`fit` takes what was known of each client before the campaign, whether they were treated, and whether they left.

    `uplift_` is the fall in each client's chance of leaving if treated, from models that never saw that client.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, before: pd.DataFrame, treated: ArrayLike, left: ArrayLike, risk: ArrayLike | None = None) -> Self:
        """`risk` is the ranking to beat, and effects are learned relative to it. Else one is fitted out of fold."""
        self.treated_, self.left_ = np.asarray(treated, dtype=bool), np.asarray(left, dtype=float)
        self.encoding_ = RankEncoding.of(before)
        self._check()
        matrix, share = self.encoding_.matrix(before), self.treated_.mean()
        self.folds_ = np.random.default_rng(self.random_state).permutation(len(matrix)) % FOLDS
        weight, scale = (self.treated_ - share) / (share * (1 - share)), _scale(risk, self.left_.mean(), len(matrix))
        expected, self.uplift_, self._learners = np.zeros(len(matrix)), np.zeros(len(matrix)), []
        for held in (self.folds_ == fold for fold in range(FOLDS)):
            usual = self._expected(matrix, ~held, risk)
            self._learners.append(_Learner(matrix[~held], (weight * (usual - self.left_))[~held], scale[~held]))
            expected[held], self.uplift_[held] = usual[held], self._learners[-1].predict(matrix[held], scale[held])
        # A fold that gained more by luck leaves the others less to learn from, which would rank it too low.
        relative = pd.Series(self.uplift_ / scale)
        self.uplift_ += scale * (relative.mean() - relative.groupby(self.folds_).transform("mean").to_numpy())
        self.risk_ = expected if risk is None else np.asarray(risk, dtype=float)
        self._signal = weight * (expected - self.left_)
        return self

    def _expected(self, matrix: Numbers, known: NDArray[np.bool_], risk: ArrayLike | None) -> Numbers:
        """Everyone's chance of leaving in either group, as learned from the `known` rows."""
        if risk is None:
            return np.asarray(_trees(matrix[known], self.left_[known], max_depth=3).inplace_predict(matrix))
        scores = np.asarray(risk, dtype=float)
        return np.asarray(scores * ratio(self.left_[known].mean(), scores[known].mean()))

    def _check(self) -> None:
        smaller = min(self.treated_.sum(), (~self.treated_).sum())
        if smaller < FEWEST_IN_GROUP or min(self.left_.sum(), (1 - self.left_).sum()) < FEWEST_LEAVERS:
            raise Unsupported(
                f"Learning whom it helps needs {FEWEST_IN_GROUP} clients in each group, and {FEWEST_LEAVERS} leavers."
            )
        if not self.encoding_.sources:
            raise Unsupported("Learning whom it helps needs something that was known of the clients before it.")

    def predict(self, clients: pd.DataFrame, risk: ArrayLike | None = None) -> Numbers:
        """Give `risk` if `fit` had it."""
        matrix, scale = self.encoding_.matrix(clients), _scale(risk, self.left_.mean(), len(clients))
        return np.asarray(np.mean([learner.predict(matrix, scale) for learner in self._learners], axis=0))

    def leading_columns(self, most: int = 2) -> list[str]:
        """Those with the steepest slopes in the lasso, if any has one."""
        slopes = np.abs(np.mean([learner.slopes for learner in self._learners], axis=0))
        by_column = pd.Series(slopes).groupby(self.encoding_.sources).sum()
        return list(by_column[by_column > by_column.max() / 3].nlargest(most).index)

    def places(self, scores: Numbers) -> Numbers:
        """From 0 for the lowest score to 1, within each fold: the folds' models differ in level."""
        return np.asarray(pd.Series(scores).groupby(self.folds_).rank(pct=True))

    @property
    def beats_risk(self) -> bool:
        """Whether the area under its Qini curve exceeds both that of a random order and that of risk, beyond chance."""
        by_uplift = self.places(self.uplift_)
        return self._errors(by_uplift) >= needed(2) and self._errors(by_uplift - self.places(self.risk_)) >= needed()

    def _errors(self, weights: Numbers) -> float:
        gains = (weights - weights.mean()) * (self._signal - self._signal.mean())
        return float(ratio(gains.mean(), gains.std() / np.sqrt(len(gains))))

    def top(self, scores: Numbers, share: float) -> NDArray[np.bool_]:
        """The clients with the highest scores. Ties go by lot."""
        lots = np.random.default_rng([self.random_state, 1]).random(len(scores))
        chosen = np.zeros(len(scores), dtype=bool)
        chosen[np.lexsort([lots, -self.places(scores)])[: round(share * len(scores))]] = True
        return chosen

    def qini(self, steps: int = 10) -> pd.DataFrame:
        """Radcliffe's curve: the treated clients kept, had only the top share by each ranking been contacted."""
        shares = np.linspace(0, 1, steps + 1).round(6)
        rankings = {"uplift": self.uplift_, "risk": self.risk_}
        curves = {name: [self._kept(self.top(scores, share)) for share in shares] for name, scores in rankings.items()}
        return pd.DataFrame({"share": shares, **curves, "random": shares * curves["risk"][-1]})

    def _kept(self, among: NDArray[np.bool_]) -> float:
        ones, zeros = self.left_[among & self.treated_], self.left_[among & ~self.treated_]
        return float(zeros.mean() * len(ones) - ones.sum()) if len(zeros) else 0.0
