"""How far a figure is from what chance would give."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

FALSE_FIND_RATE = 0.01
TINY = 1e-12


def needed(tests: float = 1) -> float:
    """The standard errors that the largest of so many one-sided tests must reach, by Bonferroni's bound."""
    return NormalDist().inv_cdf(1 - FALSE_FIND_RATE / max(tests, 1))


def p_value(errors: float) -> float:
    """Two-sided."""
    return math.erfc(abs(errors) / math.sqrt(2))


def ratio(top: ArrayLike, bottom: ArrayLike) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return np.asarray(np.divide(top, np.where(np.abs(bottom) > TINY, bottom, np.inf)))


def surprise(hits: ArrayLike, trials: ArrayLike, share: ArrayLike) -> np.ndarray:
    """The binomial log-likelihood ratio against `share`: about z² / 2, but true to small counts too."""
    seen, usual = np.clip(ratio(hits, trials), TINY, 1 - TINY), np.clip(share, TINY, 1 - TINY)
    each = seen * np.log(seen / usual) + (1 - seen) * np.log((1 - seen) / (1 - usual))
    return np.asarray(np.maximum(np.multiply(trials, each), 0))


def errors_apart(rate: float, trials: float, other_rate: float, other_trials: float) -> float:
    """By how many standard errors a rate exceeds another: the signed root of the G statistic."""
    pooled = ratio(rate * trials + other_rate * other_trials, trials + other_trials)
    both = surprise(rate * trials, trials, pooled) + surprise(other_rate * other_trials, other_trials, pooled)
    return math.copysign(math.sqrt(2 * both), rate - other_rate)
