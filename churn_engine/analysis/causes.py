"""Scores for the groups that might account for a change: by their own rate, or by their share of the clients.

Each is on the scale of a log-likelihood ratio, and takes the sums inside each rule and those of all rows in question.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import TINY, ratio, surprise
from churn_engine.analysis.movement import SUMS, Figure, Movement, sum_of_squares
from churn_engine.analysis.search import Score, Scores
from churn_engine.evaluation.metrics import Z_95

FEWEST_UNITS = 30
LARGEST_SHARE = 0.75
LEAST_PART = 0.15  # of the change, for a group to be worth naming
CLEAR_ERRORS = 3.5


@dataclass(frozen=True)
class Cause:
    score: Callable[[np.ndarray, np.ndarray], Scores]
    is_mix: bool = False

    def among(self, whole: np.ndarray, noise: float = 1.0) -> Score:
        def score(inside: np.ndarray) -> Scores:
            fit, will_do = self.score(inside, whole)
            return fit / noise, will_do

        return score


def unit_figures(figure: Figure, overall: pd.Series, units: pd.DataFrame) -> np.ndarray:
    """What the scores read, for each unit. For a client, that is how much more they moved than their share."""
    sums = units[SUMS].to_numpy(float).T
    if figure.once:
        return np.vstack([sums, sums[1] ** 2 + sums[3] ** 2])
    excess = _excess_slopes(figure, overall) @ sums
    return np.array([np.ones(len(units)), excess, excess**2])


def cell_figures(figure: Figure, overall: pd.Series, cell: pd.Series) -> np.ndarray:
    """The total of `unit_figures` over a cell's units."""
    if figure.once:
        return np.vstack([*cell[SUMS], cell["y0y0"] + cell["y1y1"]])
    slopes = _excess_slopes(figure, overall)
    return np.vstack([cell["units"], slopes @ cell[SUMS], sum_of_squares(cell, slopes)])


def _excess_slopes(figure: Figure, overall: pd.Series) -> np.ndarray:
    moved = figure.movement(overall)
    return figure.slopes(overall, moved.after / moved.before if moved.after * moved.before > 0 else 1.0)


def causes(figure: Figure, moved: Movement) -> list[Cause]:
    """In the order in which to try them. Mix goes first if it is most of the change, as it can pass for a rate."""
    direction = np.sign(moved.change) * (abs(moved.errors) > Z_95)
    if not figure.once:
        least = LEAST_PART * abs(moved.change) if direction else 0.01 * abs(moved.before)
        return [Cause(partial(_client_excess, direction=direction, least=least))]
    rate = Cause(partial(_own_rate, direction=direction))
    most, some = (Cause(partial(_mix, direction=direction, least_part=part), True) for part in (0.5, LEAST_PART))
    return [most, rate, some] if direction else [rate]


def _client_excess(inside: np.ndarray, whole: np.ndarray, direction: float, least: float) -> Scores:
    clients, share = inside[0], ratio(inside[0], whole[0])
    excess = inside[1] - share * whole[1]
    leans = (clients >= FEWEST_UNITS) & (excess * direction >= 0)
    # The group's own spread guards against a few large clients, and the general one against many trifles.
    fit = excess**2 / np.maximum(2 * np.maximum(inside[2], share * whole[2]), TINY**2)
    return leans * fit, leans & (share <= LARGEST_SHARE) & (abs(excess) >= least)


def _own_rate(inside: np.ndarray, whole: np.ndarray, direction: float) -> Scores:
    """Whether the events shifted to the later period more inside than outside, given each side's exposure."""
    n0, y0, n1, y1, squares = np.stack([inside, whole - inside], axis=1)
    early, late = ratio(y0 * n1, n0 + n1), ratio(y1 * n0, n0 + n1)
    # Mantel and Haenszel's common ratio is the two sides' sums of `late` over `early`.
    expected = ratio(late.sum(axis=0) * n1, late.sum(axis=0) * n1 + early.sum(axis=0) * n0)
    fit = ratio(surprise(y1, y0 + y1, expected) * abs(y0 + y1), squares).sum(axis=0)
    excess, shift = y1[0] - (expected * (y0 + y1))[0], ratio(late - early, late + early)
    leans = (excess * direction >= 0) & (np.minimum(n0, n1).min(axis=0) >= FEWEST_UNITS)
    leads = (excess * shift[0] > 0) & (bool(direction) | (abs(shift[0]) > abs(shift[1])))
    added = abs(ratio(y1[0], whole[2]) - ratio(y0[0], whole[0]))
    matters = (ratio(n0[0], whole[0]) <= LARGEST_SHARE) & (added >= LEAST_PART * abs(_change(whole)))
    return leans * fit, leans & leads & matters


def _change(sums: np.ndarray) -> np.ndarray:
    return np.asarray(ratio(sums[3], sums[2]) - ratio(sums[1], sums[0]))


def _mix(inside: np.ndarray, whole: np.ndarray, direction: float, least_part: float) -> Scores:
    """The part of the change that follows from the group's new share, if both that and its higher rate are clear."""
    n0, y0, n1, y1, _ = np.stack([inside, whole - inside], axis=1)
    rows, mean = whole[0] + whole[2], ratio(whole[1] + whole[3], whole[0] + whole[2])
    periods, variance = ratio(rows, whole[0] * whole[2]), ratio(whole[4], rows) - mean**2
    share, growth = ratio(n0[0] + n1[0], rows), ratio(n1[0], whole[2]) - ratio(n0[0], whole[0])
    means = ratio(y0 + y1, n0 + n1)
    gap, spread = means[0] - means[1], share * (1 - share)
    clear = (growth**2 > CLEAR_ERRORS**2 * spread * periods) & (gap**2 * spread * rows > CLEAR_ERRORS**2 * variance)
    change, part = _change(whole) * direction, growth * gap * direction
    matters = (change > Z_95 * np.sqrt(np.maximum(variance * periods, 0))) & (part >= least_part * change)
    # A group and its complement explain the same, so the one that leaves more is named.
    leans = clear & (gap > 0)
    # Being clear is already the test, so some of the cost is given back: it then serves to prefer the simpler rule.
    fit = CLEAR_ERRORS**2 / 2 + part * change / np.maximum(2 * variance * periods, TINY**2)
    return leans * fit, leans & matters & (share <= LARGEST_SHARE)
