"""Kinds of client on whom a model errs more than on the rest.

Searching thousands of rules always turns up some by chance. So half of the clients propose the rules, and only those
that the other half confirms are kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from churn_engine.evaluation.rates import Rate
from churn_engine.evaluation.splits import id_draws, sample_rows
from churn_engine.schema import Scalar

PROPOSALS = 3
FALSE_FIND_RATE = 0.01
FEWEST_ROWS = 15
MOST_SEARCHED_ROWS = 30_000
MOST_PAIRED_TESTS = 300
MOST_VALUES = 12
SECOND_TEST_MUST_ADD = 1.1


@dataclass(frozen=True)
class Test:
    column: str
    op: Literal["=", "<=", ">", "missing"]
    values: tuple[Scalar, ...] = ()

    def passes(self, table: pd.DataFrame) -> np.ndarray:
        own = table[self.column]
        if self.op == "missing":
            return np.asarray(own.isna())
        compare = {"=": own.eq, "<=": own.le, ">": own.gt}[self.op]
        return np.asarray(compare(self.values[0]).fillna(False), dtype=bool)


@dataclass(frozen=True)
class Pocket:
    """A rule, with the rate of errors among all rows that pass it, and among those that had no part in finding it."""

    tests: tuple[Test, ...]
    inside: Rate
    outside: Rate
    confirmed: Rate


def find_pockets(table: pd.DataFrame, wrong: pd.Series, client_ids: pd.Series, seed: int) -> list[Pocket]:
    """Rules of one or two tests on the table, whose float columns are ordered and whose others are categories."""
    proposes = id_draws(client_ids, seed, "mistakes") < 0.5
    searched = sample_rows(np.flatnonzero(proposes), MOST_SEARCHED_ROWS, seed)
    needed = NormalDist().inv_cdf(1 - FALSE_FIND_RATE / PROPOSALS)

    def rate(rows: np.ndarray) -> Rate:
        return Rate.of(wrong[rows], client_ids[rows])

    pockets = []
    for tests in _proposals(table.iloc[searched], wrong.iloc[searched].to_numpy(np.float32)):
        inside = np.logical_and.reduce([test.passes(table) for test in tests])
        confirmed = rate(inside & ~proposes)
        if confirmed.clients >= FEWEST_ROWS and confirmed.errors_above(rate(~inside & ~proposes)) > needed:
            pockets.append(Pocket(tests, rate(inside), rate(~inside), confirmed))
    return sorted(pockets, key=lambda pocket: -(pocket.inside.value or 0))


def _tests(table: pd.DataFrame) -> Iterator[Test]:
    for name in sorted(table):
        present = table[name].dropna()
        if len(present) < len(table):
            yield Test(name, "missing")
        if present.dtype.kind != "f":
            counts = present.value_counts().sort_index().nlargest(MOST_VALUES)
            yield from (Test(name, "=", (value,)) for value in counts.index.tolist())
        elif len(present):
            deciles = present.quantile(np.linspace(0.1, 0.9, 9), interpolation="lower")
            for cut in sorted({float(f"{decile:.3g}") for decile in deciles}):
                yield from (Test(name, "<=", (cut,)), Test(name, ">", (cut,)))


def _proposals(table: pd.DataFrame, wrong: np.ndarray) -> Iterator[tuple[Test, ...]]:
    """The best rule, then the best among the rows that it leaves, so that the rules tell different stories."""
    tests = sorted(_tests(table), key=lambda test: len(str(test.values)))  # of equal rules, the shortest wins
    if not tests:
        return
    passes = np.column_stack([test.passes(table) for test in tests])
    usual = wrong.mean()
    for _ in range(PROPOSALS):
        best = _best_rule(passes, wrong, usual)
        if not best:
            return
        yield tuple(tests[number] for number in best)
        rest = ~passes[:, best].all(axis=1)
        passes, wrong = passes[rest], wrong[rest]


def _best_rule(passes: np.ndarray, wrong: np.ndarray, usual: float) -> list[int]:
    """The one or two tests whose rows hold the most surprising excess of errors."""

    def excess(errors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.where(rows >= FEWEST_ROWS, (errors - usual * rows) / np.sqrt(np.maximum(rows, 1)), 0)

    alone = excess(passes[wrong == 1].sum(axis=0), passes.sum(axis=0))
    kept = np.sort(np.argsort(-alone, kind="stable")[:MOST_PAIRED_TESTS])
    matrix = passes[:, kept].astype(np.float32)
    paired = excess(matrix[wrong == 1].T @ matrix[wrong == 1], matrix.T @ matrix)
    if paired.max() <= 0:
        return []
    if paired.max() < SECOND_TEST_MUST_ADD * alone.max():
        return [int(alone.argmax())]
    return [int(kept[place]) for place in np.unravel_index(paired.argmax(), paired.shape)]
