"""Kinds of client on whom a model errs more than on the rest: the search for pockets, with errors as the outcome.

Its rules are coarser than those of churn and may overlap, since a model's errors are few.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import needed
from churn_engine.analysis.rules import Condition, Rule, passes
from churn_engine.analysis.search import Effort, Scores, Search
from churn_engine.evaluation.metrics import Rate
from churn_engine.evaluation.splits import id_draws, sample_rows

PROPOSALS = 3
FEWEST_ROWS = 15
MOST_SEARCHED_ROWS = 30_000
MOST_VALUES = 12
EVERY_PAIR = Effort(depth=2, must_add=1.1, width=300, per_column=20, swaps=0)


@dataclass(frozen=True)
class WeakSpot:
    """A rule, with the rate of errors among all rows that pass it, and among those that had no part in finding it."""

    rule: Rule
    inside: Rate
    outside: Rate
    confirmed: Rate


def weak_spots(table: pd.DataFrame, wrong: pd.Series, client_ids: pd.Series, seed: int) -> list[WeakSpot]:
    """Rules of one or two conditions on the table, whose float columns are ordered and whose others are categories."""
    proposes = id_draws(client_ids, seed, "mistakes") < 0.5
    searched = sample_rows(np.flatnonzero(proposes), MOST_SEARCHED_ROWS, seed)

    def rate(rows: np.ndarray) -> Rate:
        return Rate.of(wrong[rows], client_ids[rows])

    spots = []
    for rule in _proposals(table.iloc[searched], wrong.iloc[searched].to_numpy(float)):
        inside = passes(rule, table)
        confirmed = rate(inside & ~proposes)
        if confirmed.clients >= FEWEST_ROWS and confirmed.errors_above(rate(~inside & ~proposes)) > needed(PROPOSALS):
            spots.append(WeakSpot(rule, rate(inside), rate(~inside), confirmed))
    return sorted(spots, key=lambda spot: -(spot.inside.value or 0))


def _proposals(table: pd.DataFrame, wrong: np.ndarray) -> list[Rule]:
    def excess(sums: np.ndarray) -> Scores:
        rows, errors = sums
        return (errors - wrong.mean() * rows) / np.sqrt(np.maximum(rows, 1)), rows >= FEWEST_ROWS

    # Of equal rules, the shortest to write wins.
    conditions = sorted(_conditions(table), key=lambda condition: len(str((*condition.among, *condition.ends))))
    search = Search(table, dict.fromkeys(conditions, 0.0), EVERY_PAIR)
    return search.in_turn(np.array([np.ones(len(wrong)), wrong]), excess, PROPOSALS, apart=False)


def _conditions(table: pd.DataFrame) -> Iterator[Condition]:
    for name in sorted(table):
        present = table[name].dropna()
        if len(present) < len(table):
            yield Condition(name)
        if present.dtype.kind != "f":
            counts = present.value_counts().sort_index().nlargest(MOST_VALUES)
            yield from (Condition(name, among=(value,)) for value in counts.index.tolist())
        elif len(present):
            deciles = present.quantile(np.linspace(0.1, 0.9, 9), interpolation="lower")
            for cut in sorted({float(f"{decile:.3g}") for decile in deciles}):
                yield from (Condition(name, at_most=cut), Condition(name, above=cut))
