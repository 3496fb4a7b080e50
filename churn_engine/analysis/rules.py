"""Readable conditions on one column, and those worth trying on a table."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from churn_engine.analysis.rows import quoted
from churn_engine.schema import Scalar

MOST_VALUES = 100
MOST_VALUES_TO_COMBINE = 8
MOST_RANGE_ENDS = 20


class Condition(NamedTuple):
    """A number is over `above` and at most `at_most`, or a category is `among` these. With none, it is blank."""

    column: str
    above: float = -math.inf
    at_most: float = math.inf
    among: tuple[Scalar, ...] = ()

    @property
    def ends(self) -> list[float]:
        return [end for end in (self.above, self.at_most) if math.isfinite(end)]

    def passes(self, table: pd.DataFrame) -> np.ndarray:
        values = table[self.column]
        if self.ends:
            return np.asarray(((values > self.above) & (values <= self.at_most)).fillna(False), dtype=bool)
        return np.asarray(values.isin(self.among) if self.among else values.isna())

    def __str__(self) -> str:
        if self.among or not self.ends:
            return f"{self.column} is {' or '.join(map(str, self.among)) or 'blank'}"
        bounds = ((">", self.above), ("<=", self.at_most))
        return " and ".join(f"{self.column} {sign} {end:.12g}" for sign, end in bounds if math.isfinite(end))


Rule = tuple[Condition, ...]


def passes(rule: Rule, table: pd.DataFrame) -> np.ndarray:
    return np.asarray(np.logical_and.reduce([condition.passes(table) for condition in rule]))


def renamed(rule: Rule, names: Mapping[str, str]) -> Rule:
    return tuple(condition._replace(column=names[condition.column]) for condition in rule)


def rule_number_sql(rules: Sequence[Rule]) -> tuple[str, list[Any]]:
    """SQL for the place of the first rule that a row passes, or -1, with its parameters."""
    cases = [f"WHEN {' AND '.join(map(_sql, rule))} THEN {number}" for number, rule in enumerate(rules)]
    parameters = [value for rule in rules for condition in rule for value in (*condition.among, *condition.ends)]
    return f"CASE {' '.join(cases)} ELSE -1 END" if rules else "-1", parameters


def _sql(condition: Condition) -> str:
    name = quoted(condition.column)
    if condition.among:
        return f"{name} IN ({', '.join('?' * len(condition.among))})"
    bounds = ((">", condition.above), ("<=", condition.at_most))
    return " AND ".join(f"{name} {sign} ?" for sign, end in bounds if math.isfinite(end)) or f"{name} IS NULL"


def candidates(table: pd.DataFrame, cuts: int, *, blanks: bool = True) -> dict[Condition, float]:
    """Each condition with its cost: the log of the number of choices that it takes to name it.

    The best of many conditions fits by luck, by about that much log-likelihood, so a search pays it back.
    """
    costs = {}
    for name in table:
        present = table[name].dropna()
        candidates = list(_ranges(present, cuts) if present.dtype.kind in "iuf" else _choices(present))
        if blanks and 0 < len(present) < len(table):
            candidates.append(Condition(str(name)))
        sizes = [len(condition.among) + len(condition.ends) for condition in candidates]
        alike = Counter(sizes)
        for condition, size in zip(candidates, sizes, strict=True):
            costs[condition] = math.log(table.shape[1] * alike[size] * max(size, 1) ** 3)
    return costs


def _choices(values: pd.Series) -> Iterator[Condition]:
    common = sorted(values.value_counts().sort_index().nlargest(MOST_VALUES).index.tolist())
    sizes = {1, 2, len(common) - 1} if len(common) <= MOST_VALUES_TO_COMBINE else {1}
    for size in sorted(size for size in sizes if 0 < size < len(common)):
        yield from (Condition(str(values.name), among=among) for among in combinations(common, size))


def _ranges(values: pd.Series, most: int) -> Iterator[Condition]:
    name, cuts = str(values.name), round_cuts(values.to_numpy(float), most)
    for cut in cuts:
        yield from (Condition(name, at_most=cut), Condition(name, above=cut))
    ends = cuts[:: len(cuts) // (MOST_RANGE_ENDS + 1) + 1]
    yield from (Condition(name, low, high) for low, high in combinations(ends, 2))


def round_cuts(values: np.ndarray, most: int) -> list[float]:
    """Round numbers near evenly spaced quantiles. Whole numbers are cut at 49, so that a band starts at 50."""
    ordered = np.sort(values[np.isfinite(values)])
    marks = np.unique(ordered)
    if len(marks) > most + 1:
        marks = np.unique(np.quantile(ordered, np.linspace(0.01, 0.99, most + 1), method="lower"))
    if (ordered % 1 == 0).all():
        return [_roundest(low + 1, high + 1) - 1 for low, high in pairwise(marks.tolist())]
    return [_roundest(low, high) for low, high in pairwise(marks.tolist())]


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    digits = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    rounded = (round(math.ceil(round(low * 10.0**d, 9)) / 10.0**d, d) for d in range(digits, digits + 16))
    return next((number + 0.0 for number in rounded if low <= number < high), low)
