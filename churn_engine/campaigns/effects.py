"""The difference between a campaign's groups, by assignment, and whether the groups were alike before it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_engine.analysis.chance import FALSE_FIND_RATE, errors_apart, needed, ratio
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import rate_interval
from churn_engine.wording import SMALL_GROUP

Z_95 = NormalDist().inv_cdf(0.975)
NOTABLE_GAP = 0.1  # in standard deviations: the usual mark of imbalance
MOST_LEVELS = 20


@dataclass(frozen=True)
class Effect:
    """`size` is the control's mean less the treated's, with its 95% interval: positive where the treatment lowers."""

    treated: int
    control: int
    treated_mean: float
    control_mean: float
    low: float
    high: float
    errors: float  # the standard errors between the groups

    @property
    def size(self) -> float:
        return self.control_mean - self.treated_mean

    def is_clear(self, tests: int = 1) -> bool:
        """Beyond chance, if so many effects were looked at."""
        return abs(self.errors) >= needed(tests) and self.low * self.high > 0


def effect_on_rate(left: ArrayLike, treated: ArrayLike) -> Effect:
    """The interval is Newcombe's (1998), from each group's Wilson interval, and holds with few leavers."""
    ones, zeros = _groups(left, treated)
    (p1, n1), (p0, n0) = ((float(group.mean()), len(group)) for group in (ones, zeros))
    (low1, high1), (low0, high0) = rate_interval(ones.sum(), n1), rate_interval(zeros.sum(), n0)
    low, high = p0 - p1 - math.hypot(p0 - low0, high1 - p1), p0 - p1 + math.hypot(high0 - p0, p1 - low1)
    # With few leavers, each of the two tests is too eager on one side.
    pooled = (p0 * n0 + p1 * n1) / (n0 + n1)
    score = float(ratio(p0 - p1, math.sqrt(pooled * (1 - pooled) * (1 / n0 + 1 / n1))))
    return Effect(n1, n0, p1, p0, low, high, min(score, errors_apart(p0, n0, p1, n1), key=abs))


def effect_on_amount(amounts: ArrayLike, treated: ArrayLike) -> Effect:
    """The interval is the normal one, with each group's own variance."""
    ones, zeros = _groups(amounts, treated)
    error = math.sqrt(sum(group.var() / max(len(group) - 1, 1) for group in (ones, zeros)))
    gap = float(zeros.mean() - ones.mean())
    ends = gap - Z_95 * error, gap + Z_95 * error
    return Effect(len(ones), len(zeros), float(ones.mean()), float(zeros.mean()), *ends, float(ratio(gap, error)))


def _groups(values: ArrayLike, treated: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    numbers, is_treated = np.asarray(values, dtype=float), np.asarray(treated, dtype=bool)
    is_known = ~np.isnan(numbers)
    ones, zeros = numbers[is_treated & is_known], numbers[~is_treated & is_known]
    if not (len(ones) and len(zeros)):
        raise UserError("A comparison needs both treated clients and others. Widen the conditions.")
    return ones, zeros


def effects_differ(effects: Sequence[Effect]) -> bool:
    """Whether the effects in separate groups differ beyond chance, by Cochran's Q."""
    from scipy.special import chdtrc

    sizes = np.array([effect.size for effect in effects])
    weights = np.array([(2 * Z_95 / (effect.high - effect.low)) ** 2 for effect in effects])
    if len(effects) < 2:
        return False
    spread = weights @ (sizes - np.average(sizes, weights=weights)) ** 2
    return bool(chdtrc(len(effects) - 1, spread) < FALSE_FIND_RATE)


def clearest_divide(before: pd.DataFrame, treated: pd.Series, left: pd.Series) -> str | None:
    """The column along which the effect differs most, if beyond chance among all tried. A number is cut in halves."""
    tried = []
    for name, values in before.items():
        is_number = values.dtype.kind in "iuf" and values.nunique() > 2
        sides = [values >= values.median()] if is_number else [values.isin([level]) for level in _commonest(values)]
        for side in sides:
            if len(sizes := treated.groupby([side, treated]).size()) == 4 and sizes.min() >= SMALL_GROUP:
                one, other = (effect_on_rate(left[part], treated[part]) for part in (side, ~side))
                error = math.hypot(one.high - one.low, other.high - other.low) / (2 * Z_95)
                tried.append((abs(one.size - other.size) / error, str(name)))
    return max(tried)[1] if tried and max(tried)[0] >= needed(2 * len(tried)) else None


def _commonest(values: pd.Series) -> list[object]:
    return list(values.value_counts().index[:MOST_LEVELS])


def balance(before: pd.DataFrame, treated: ArrayLike) -> pd.DataFrame:
    """For each column, or its least even value, both groups' means and their gap in standard deviations.

    `by_chance` says whether a draw could give that gap, and `uneven` that it could not and is large enough to matter.
    """
    is_treated, rows = np.asarray(treated, dtype=bool), []
    for name, values in before.items():
        commonest = [] if values.dtype.kind in "biuf" else _commonest(values)
        for value, numbers in [(level, values.isin([level])) for level in commonest] or [(None, values)]:
            known = numbers.notna().to_numpy()
            if numbers.nunique() > 1 and 0 < is_treated[known].mean() < 1:
                rows.append([name, value, *_gap(numbers[known].astype(float), is_treated[known])])
    table = pd.DataFrame(rows, columns=["column", "value", "treated", "control", "gap", "errors"])
    table["by_chance"] = table["errors"].abs() < needed(2 * len(table))
    table["uneven"] = ~table["by_chance"] & (table["gap"].abs() > NOTABLE_GAP)
    return table.sort_values("errors", key=abs, ascending=False, kind="stable").drop_duplicates("column")


def _gap(numbers: pd.Series, treated: np.ndarray) -> tuple[float, float, float, float]:
    """The test is on ranks, since one large balance would decide a test of means."""
    ranks, one, other = numbers.rank(), numbers[treated].mean(), numbers[~treated].mean()
    error = ranks.std() * math.sqrt(1 / treated.sum() + 1 / (~treated).sum())
    return one, other, (one - other) / numbers.std(), (ranks[treated].mean() - ranks[~treated].mean()) / error
