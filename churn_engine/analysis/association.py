"""Whether groups differ in churn beyond chance, in which direction, and by how much with other things held equal."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_engine.evaluation.metrics import Z_95, sigmoid

LEAST_EXPECTED = 5  # Cochran's rule for the chi-squared approximation
KNOTS = (0.2, 0.4, 0.6, 0.8)
MOST_LEVELS = 8
MOST_INPUTS = 20
# An input that follows the outcome this closely records the leaving itself, as a product count of zero would.
GIVEAWAY = 0.9
# Groups that settle this much of a number's order hardly overlap in it, so holding it equal would be guesswork.
RESTATED = 0.75
RIDGE = 1e-3  # keeps a coefficient finite where everyone in a group left, or nobody did


def chance_of_gaps(hits: ArrayLike, trials: ArrayLike) -> float:
    """The p-value of one rate in all groups: Pearson's test, or Fisher's where two groups are too small for it.

    Of more groups, those too small are pooled first.
    """
    from scipy.special import chdtrc

    counts, sizes = _pooled(np.asarray(hits, dtype=float), np.asarray(trials, dtype=float))
    rate = counts.sum() / max(sizes.sum(), 1)
    if len(sizes) < 2 or rate in (0, 1):
        return 1.0
    if len(sizes) == 2 and sizes.min() * min(rate, 1 - rate) < LEAST_EXPECTED:
        return _fisher(counts, sizes)
    return float(chdtrc(len(sizes) - 1, _chi_squared(counts, sizes)))


def _pooled(hits: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups joined, smallest first, until each is large enough or two remain. Only their sizes decide."""
    rate = hits.sum() / max(trials.sum(), 1)
    order = [at for at in np.argsort(trials, kind="stable") if trials[at]]
    starts, size = [0], 0.0
    for place, at in enumerate(order[:-1], start=1):
        size += trials[at]
        if size * min(rate, 1 - rate) >= LEAST_EXPECTED or (place == len(order) - 1 and len(starts) == 1):
            starts, size = [*starts, place], 0.0
    if not order:
        return hits[:0], trials[:0]
    return np.add.reduceat(hits[order], starts), np.add.reduceat(trials[order], starts)


def _chi_squared(hits: np.ndarray, trials: np.ndarray) -> float:
    rate = hits.sum() / trials.sum()
    return float(((hits - trials * rate) ** 2 / (trials * rate * (1 - rate))).sum())


def _fisher(hits: np.ndarray, trials: np.ndarray) -> float:
    from scipy.special import gammaln

    total = hits.sum()
    first = np.arange(max(0, total - trials[1]), min(total, trials[0]) + 1)
    logs = -sum(gammaln(part + 1) for part in (first, trials[0] - first, total - first, trials[1] - total + first))
    odds = np.exp(logs - np.max(logs))
    return float(odds[odds <= odds[first == hits[0]] * (1 + 1e-7)].sum() / odds.sum())


def chance_of_mean_gaps(counts: ArrayLike, means: ArrayLike, spreads: ArrayLike) -> float:
    """The p-value of one mean in all groups: Welch's analysis of variance, which for two is his t-test."""
    from scipy.special import fdtrc

    sizes, centres = np.asarray(counts, dtype=float), np.asarray(means, dtype=float)
    weights, groups = sizes / np.square(spreads), len(sizes)
    between = weights @ (centres - np.average(centres, weights=weights)) ** 2 / (groups - 1)
    unevenness = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (groups**2 - 1)
    return float(fdtrc(groups - 1, 1 / (3 * unevenness), between / (1 + 2 * (groups - 2) * unevenness)))


def trend(hits: ArrayLike, trials: ArrayLike) -> tuple[float, float]:
    """For groups in order: the Cochran-Armitage z, above zero for a rise, and the part of the gaps that it explains."""
    counts, sizes = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    rate = counts.sum() / sizes.sum()
    if len(sizes) < 2 or rate in (0, 1):
        return 0.0, 0.0
    steps = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
    errors = float(steps @ counts / math.sqrt(rate * (1 - rate) * (sizes @ steps**2)))
    gaps = _chi_squared(counts, sizes)
    return errors, errors**2 / gaps if gaps else 0.0


@dataclass(frozen=True)
class Adjusted:
    """Each group's rate if it had everyone's mix of the `inputs`, with the covariance of those rates."""

    rates: pd.Series
    covariance: pd.DataFrame
    inputs: list[str]

    def gap(self, group: object, other: object) -> tuple[float, float, float]:
        """One group's rate less the other's, and its 95% interval."""
        contrast = (self.rates.index == group).astype(float) - (self.rates.index == other)
        gap = float(contrast @ self.rates.to_numpy())
        reach = Z_95 * math.sqrt(max(contrast @ self.covariance.to_numpy() @ contrast, 0))
        return gap, max(gap - reach, -1), min(gap + reach, 1)


def adjusted_rates(
    left: ArrayLike, groups: ArrayLike, inputs: pd.DataFrame, weights: ArrayLike = 1.0, *, insist: bool = False
) -> Adjusted:
    """Standardisation by logistic regression (Lane and Nelder, 1982), with robust errors by the delta method.

    Numbers enter as lines that bend at their quintiles. For a sample, the `weights` of each group's leavers must add
    up to their true number, and likewise its others'. As in a two-phase study, only the adjustment is then sampled.
    A number that all but restates the groups is left out, unless you `insist`.
    """
    outcome = np.asarray(left, dtype=float)
    weight = np.broadcast_to(np.asarray(weights, dtype=float), outcome.shape)
    codes, names = pd.factorize(np.asarray(groups), sort=True)
    # Robust errors vanish where all of a group left or none did. Two more outcomes' worth keeps them honest.
    least = np.diag(2 / np.bincount(codes, weight) ** 2)
    apart = {name: _terms(column) for name, column in inputs.items() if insist or not _restates(column, codes)}
    terms = _strongest(apart, outcome)
    design = _independent(np.column_stack([np.eye(len(names))[codes], *terms.values()]))
    beta, inverse = _logistic(design, outcome, weight / weight.mean())
    scores = design * (outcome - sigmoid(design @ beta))[:, None]
    covariance = inverse @ _spread(scores, weight, 2 * codes + outcome) @ inverse / weight.mean() ** 2
    others, share = design[:, len(names) :], weight / weight.sum()
    chances = sigmoid((others @ beta[len(names) :])[:, None] + beta[: len(names)])
    slopes = chances * (1 - chances) * share[:, None]
    gradient = np.hstack([np.diag(slopes.sum(axis=0)), slopes.T @ others])
    spread = pd.DataFrame(gradient @ covariance @ gradient.T + least, names, names)
    return Adjusted(pd.Series(share @ chances, names), spread, [str(name) for name in terms])


def _restates(column: pd.Series, codes: np.ndarray) -> bool:
    """As tenure does the year of joining."""
    if not pd.api.types.is_numeric_dtype(column) or column.nunique() <= MOST_LEVELS:
        return False
    ranks = column.astype(float).rank()
    return bool(ranks.groupby(codes).transform("mean")[ranks.notna()].var() > RESTATED * ranks.var())


def _terms(column: pd.Series) -> np.ndarray:
    """An input as columns of mean 0 and spread 1."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        blank = ~np.isfinite(values)
        known = values[~blank] if not blank.all() else np.zeros(1)
        low, *knots, high = np.quantile(known, [0.001, *KNOTS, 0.999], method="nearest")
        values = np.clip(np.where(blank, knots[1], values), low, high)
        terms = np.array(
            [values, blank, *(np.maximum(values, knot) for knot in sorted(set(knots)) if low < knot < high)]
        )
    else:
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]
        terms = (codes == commonest[:, None]).astype(float)
    terms = terms[np.ptp(terms, axis=1) > 0]
    return np.asarray((terms - terms.mean(axis=1, keepdims=True)) / terms.std(axis=1, keepdims=True)).T


def _strongest(terms: dict[object, np.ndarray], outcome: np.ndarray) -> dict[object, np.ndarray]:
    """The inputs that go most with the outcome, as many as there are five leavers and five stayers for each term."""
    scaled = (outcome - outcome.mean()) / (outcome.std() or 1) / len(outcome)
    strength = {name: float(np.abs(scaled @ term).max()) for name, term in terms.items() if term.size}
    ranked = sorted((name for name in strength if strength[name] < GIVEAWAY), key=lambda name: -strength[name])
    room = min(outcome.sum(), len(outcome) - outcome.sum()) / LEAST_EXPECTED
    used = np.cumsum([terms[name].shape[1] for name in ranked])
    return {name: terms[name] for at, name in enumerate(ranked[:MOST_INPUTS]) if at == 0 or used[at] <= room}


def _independent(design: np.ndarray) -> np.ndarray:
    """Without the columns that earlier ones determine, so that an input which restates the groups takes nothing."""
    gram = design.T @ design
    sizes, kept = np.diag(gram).copy(), []
    for at in range(len(gram)):
        if gram[at, at] > 1e-8 * sizes[at]:
            kept.append(at)
            gram -= np.outer(gram[at], gram[at]) / gram[at, at]
    return design[:, kept]


def _logistic(design: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method, halving a step that overshoots. Returns the coefficients and the inverse Hessian."""

    def loss(beta: np.ndarray) -> float:
        logits = design @ beta
        return float(weight @ (np.logaddexp(0, logits) - outcome * logits) + RIDGE * beta @ beta / 2)

    beta = np.zeros(design.shape[1])
    best = loss(beta)
    for _ in range(50):
        chance = sigmoid(design @ beta)
        scaled = design * np.sqrt(weight * chance * (1 - chance))[:, None]
        inverse = np.linalg.inv(scaled.T @ scaled + RIDGE * np.eye(len(beta)))
        step = inverse @ (design.T @ (weight * (outcome - chance)) - RIDGE * beta)
        while (now := loss(beta + step)) > best and np.abs(step).max() > 1e-9:
            step /= 2
        beta, gain, best = beta + step, best - now, now
        if gain < 1e-4:
            break
    return beta, inverse


def _spread(scores: np.ndarray, weight: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """The covariance of the weighted scores' sum: that of all the rows, and that of sampling within each stratum."""
    whole = scores * np.sqrt(weight)[:, None]
    spread = whole.T @ whole
    for stratum in np.unique(strata[weight > 1]):
        rows = strata == stratum
        drawn = (scores[rows] - scores[rows].mean(axis=0)) * np.sqrt(weight[rows] * (weight[rows] - 1))[:, None]
        spread += drawn.T @ drawn
    return np.asarray(spread)
