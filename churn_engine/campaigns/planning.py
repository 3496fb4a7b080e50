"""What a campaign should return, how large its holdout must be, and who is in it."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from churn_engine.analysis.chance import needed
from churn_engine.errors import UserError
from churn_engine.evaluation.splits import id_draws

POWER = 0.8
POWER_ERRORS = NormalDist().inv_cdf(POWER)


def returns_by_size(effect: ArrayLike, worth: ArrayLike, cost: float) -> pd.DataFrame:
    """Row n is for contacting the first n clients. `effect` is the fall in each one's chance of leaving."""
    totals = pd.DataFrame({"kept": effect, "value_kept": np.multiply(effect, worth), "cost": float(cost)}).cumsum()
    totals.index = pd.RangeIndex(1, len(totals) + 1, name="contacts")
    totals = totals.reindex(pd.RangeIndex(len(totals) + 1, name="contacts"), fill_value=0.0)
    return totals.assign(net=totals["value_kept"] - totals["cost"])


@dataclass(frozen=True)
class Design:
    """A comparison of two churn rates, by the normal approximation, at the bar that a result must clear."""

    control_rate: float
    treated_rate: float

    def power(self, treated: ArrayLike, held_out: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.vectorize(NormalDist().cdf, otypes=[float])(self._spare_errors(treated, held_out)))

    def holdout_needed(self, listed: int) -> int | None:
        """The fewest of a list to hold back, or None if even half would be too few."""
        sizes = np.arange(1, listed // 2 + 1)
        enough = sizes[self._spare_errors(listed - sizes, sizes) >= POWER_ERRORS]
        return int(enough[0]) if len(enough) else None

    def each_needed(self) -> int | None:
        """The size of each of two equal groups, or None if there is no effect to detect."""
        gap, by_chance, in_truth = self._gap_and_errors(1, 1)
        return math.ceil(((needed() * by_chance + POWER_ERRORS * in_truth) / gap) ** 2) if gap > 0 else None

    def _spare_errors(self, treated: ArrayLike, held_out: ArrayLike) -> NDArray[np.float64]:
        gap, by_chance, in_truth = self._gap_and_errors(treated, held_out)
        return np.asarray((gap - needed() * by_chance) / np.maximum(in_truth, 1e-12))

    def _gap_and_errors(self, treated: ArrayLike, held_out: ArrayLike) -> tuple[float, np.ndarray, np.ndarray]:
        p0, p1, n0, n1 = self.control_rate, self.treated_rate, np.asarray(held_out), np.asarray(treated)
        pooled = (p0 * n0 + p1 * n1) / (n0 + n1)
        by_chance = np.sqrt(pooled * (1 - pooled) * (1 / n0 + 1 / n1))
        return p0 - p1, by_chance, np.sqrt(p0 * (1 - p0) / n0 + p1 * (1 - p1) / n1)


def draw_holdout(clients: pd.DataFrame, count: int, seed: int) -> pd.Series:
    """Whether each is held out. `clients` has `client_id` and the columns to stratify by, coarsest first.

    The clients are shuffled within their strata and taken at even steps from a random start. So every client has the
    same chance, each stratum gives its share to within one client, and the order of the rows plays no part.
    """
    if not 0 <= count <= len(clients):
        raise UserError(f"Cannot hold out {count:,} of {len(clients):,} clients. Hold out fewer.")
    lots = clients.assign(_lot=id_draws(clients["client_id"], seed, "holdout"))
    ordered = lots.sort_values([*clients.columns.drop("client_id"), "_lot"]).index
    start = np.random.default_rng(seed).integers(max(len(clients), 1))
    places = (start + np.arange(count) * len(clients)) // max(count, 1)
    return pd.Series(clients.index.isin(ordered[places]), clients.index)
