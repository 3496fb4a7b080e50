"""How one group of clients differs from another, column by column, in the columns' own units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import needed, ratio
from churn_engine.analysis.rows import Rows, Table, as_rows
from churn_engine.evaluation.metrics import Z_95

FEW_VALUES = 10
SMALLEST_EFFECT = 0.05
FEWEST_CLIENTS = 5
VALUE_MUST_BEAT_MEAN = 1.5
CUTS = np.array([-1.15, -0.67, -0.32, 0, 0.32, 0.67, 1.15])  # a normal curve's eighths, in standard deviations


@dataclass(frozen=True)
class Difference:
    """Of a number's means or, with a `value`, a `band` or `is_blank`, of the shares of clients who have it."""

    column: str
    group: float
    others: float
    interval: tuple[float, float]  # 95%, of group minus others
    effect: float  # in standard deviations
    errors: float  # in standard errors
    value: Any = None
    band: tuple[float, float] | None = None  # over the first, and at most the second
    is_blank: bool = False
    is_real: bool = False  # beyond chance, allowing for every comparison made, and not trifling

    @property
    def is_share(self) -> bool:
        return self.is_blank or self.value is not None or self.band is not None


@dataclass(frozen=True)
class Comparison:
    differences: list[Difference]  # one for each column, the real ones first, by size of effect
    clients: int
    other_clients: int  # with months, in the fullest of them


def compare_groups(
    table: Table,
    inside: str,
    columns: Sequence[str] | None = None,
    *,
    client: str | None = None,
    month: str | None = None,
) -> Comparison:
    """Rows where `inside` is true against those where it is false.

    With `month`, the others are taken from the group's own months, so that a season or a trend makes no difference.
    Name `client` if one may have several rows.
    """
    source = as_rows(table)
    names = source.attributes(columns, inside, client, month)
    rows = source.select(
        names, side=f"{source.column(inside)}::BOOLEAN", client=source.column(client), month=source.column(month, "0")
    ).then("SELECT * WHERE side IS NOT NULL")
    numbers = [alias for alias, name in names.items() if source.is_number(name)]
    cells = _Cells(rows, numbers, repeats=client is not None)
    if min(cells.clients) < FEWEST_CLIENTS:
        return Comparison([], *cells.clients)
    valued = [alias for alias in names if alias not in numbers or cells.has_few_values(alias)]
    counts = cells.value_counts(valued, [alias for alias in numbers if alias not in valued])
    tried = {alias: list(cells.differences(alias, name, counts.get(alias))) for alias, name in names.items()}
    errors = needed(2 * sum(map(len, tried.values())))
    best = [_most_telling(own, errors) for own in tried.values() if own]
    return Comparison(sorted(best, key=lambda own: (not own.is_real, -abs(own.effect))), *cells.clients)


def _most_telling(tried: list[Difference], errors: float) -> Difference:
    """A mean is the plainest, unless a value or band says much more, as where the middle of a scale leaves."""

    def rank(own: Difference) -> tuple[bool, float, bool]:
        size = abs(own.effect) / (VALUE_MUST_BEAT_MEAN if own.is_share else 1)
        size *= own.is_real or own.band is None  # the best of many bands always looks like something
        return own.is_real, round(size, 9), own.effect > 0

    judged = (replace(d, is_real=abs(d.errors) > errors and abs(d.effect) >= SMALLEST_EFFECT) for d in tried)
    return max(judged, key=rank)


class _Cells:
    """Sums for each side and month. Arrays have the group in their first row and the others in their second."""

    def __init__(self, rows: Rows, numbers: list[str], *, repeats: bool) -> None:
        figures = (
            f"count({x}) AS n{x}, sum({x}::DOUBLE) AS s{x}, sum({x}::DOUBLE * {x}) AS q{x}, "
            f"min({x}) AS low{x}, max({x}) AS high{x}"
            for x in numbers
        )
        self._rows, self._numbers = rows, numbers
        self._sums = rows.get(f"SELECT {', '.join(['side, month, count(*) AS n', *figures])} GROUP BY 1, 2")
        self._months = pd.Index(sorted(self._sums["month"].unique()))
        self._sizes = self._array(self._sums, self._sums["n"])
        own, others = self._sizes
        self._weights = np.array([np.ones_like(own), ratio(own, others)]) * (others > 0)
        distinct = rows.get("SELECT count(DISTINCT client) WHERE side").iat[0, 0] if repeats else own.sum()
        self.clients = int(distinct), int(others[own > 0].max(initial=0))

    def _array(self, cells: pd.DataFrame, values: Any) -> np.ndarray:
        array = np.zeros((2, len(self._months)))
        array[1 - cells["side"].to_numpy(int), self._months.get_indexer(cells["month"])] = values
        return np.nan_to_num(array)

    def _sum(self, name: str) -> np.ndarray:
        return self._array(self._sums, self._sums[name].to_numpy(float, na_value=0))

    def has_few_values(self, alias: str) -> bool:
        low, high = self._sums[f"low{alias}"].min(), self._sums[f"high{alias}"].max()
        return bool(pd.notna(low) and 1 < high - low <= FEW_VALUES and low % 1 == high % 1 == 0)

    def _has_fractions(self, alias: str) -> bool:
        return alias in self._numbers and self._sums[f"low{alias}"].dtype.kind == "f"

    def _cuts(self, alias: str) -> list[float]:
        """Round numbers near the column's eighths, going by its mean and spread, which saves sorting it."""
        count, total, squares = (self._sum(f"{name}{alias}").sum() for name in "nsq")
        mean = float(ratio(total, count))
        spread = np.sqrt(max(ratio(squares, count) - mean**2, 0))
        low, high = self._sums[f"low{alias}"].min(), self._sums[f"high{alias}"].max()
        if not 0 < spread < np.inf:
            return []
        cuts = mean + spread * CUTS
        if low >= 0 and cuts[0] <= low:  # a long tail, as of money, is taken as log-normal
            variance = np.log1p((spread / mean) ** 2)
            cuts = mean * np.exp(np.sqrt(variance) * CUTS - variance / 2)
        digits = 1 - int(np.floor(np.log10(cuts[4] - cuts[2])))
        digits = digits if self._has_fractions(alias) else min(digits, 0)
        return sorted({cut for cut in np.round(cuts, digits).tolist() if low <= cut < high})

    def value_counts(self, aliases: list[str], banded: list[str]) -> dict[str, dict[Any, np.ndarray]]:
        """The rows with each value or, for the `banded`, in each band under its upper end."""
        cuts = {x: own for x in banded if len(own := self._cuts(x)) > 1}
        if not aliases and not cuts:
            return {}
        whole = {x: f"if({x} % 1 = 0, {x}::BIGINT, NULL)" if self._has_fractions(x) else x for x in aliases}
        whole |= {x: f"{x}::DOUBLE, {own}::DOUBLE[]" for x, own in cuts.items()}
        maps = ", ".join(f"histogram({sql}) AS {x}" for x, sql in whole.items())
        cells = self._rows.get(f"SELECT side, month, {maps} GROUP BY 1, 2")
        counts = {x: [own if isinstance(own, dict) else {} for own in cells[x]] for x in whole}
        return {
            x: {value: self._array(cells, [own.get(value, 0) for own in maps]) for value in sorted(set().union(*maps))}
            for x, maps in counts.items()
        }

    def differences(self, alias: str, name: str, counts: dict[Any, np.ndarray] | None) -> Iterator[Difference]:
        counts = counts or {}
        if alias in self._numbers:
            present = self._sum(f"n{alias}")
            yield from self._difference(name, present, self._sum(f"s{alias}"), self._sum(f"q{alias}"))
        else:
            present = sum(counts.values(), np.zeros_like(self._sizes))
        is_banded = alias in self._numbers and not self.has_few_values(alias)
        for trait, own in _bands(counts) if is_banded else _values(counts):
            yield from (replace(found, **trait) for found in self._difference(name, present, own, own))
        blanks = self._sizes - present
        yield from (replace(found, is_blank=True) for found in self._difference(name, self._sizes, blanks, blanks))

    def _difference(self, name: str, count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> Iterator[Difference]:
        """Nothing, where a side has too few values or all are alike."""
        size, weighted = (self._weights * count).sum(axis=1), (self._weights * total).sum(axis=1)
        clients = np.array(self.clients) * ratio(size, (self._weights * self._sizes).sum(axis=1))
        mean, square = ratio(weighted, size), ratio((self._weights * squares).sum(axis=1), size)
        gap, variance = float(mean[0] - mean[1]), np.maximum(square - mean**2, 0)
        if clients.min() < FEWEST_CLIENTS or variance.sum() + gap**2 <= 1e-12 * square.sum():
            return
        share = clients / clients.sum()
        pooled = share @ variance + share.prod() * gap**2
        error = float(np.sqrt((variance / (clients - 1)).sum()))
        # On a skewed column, Welch's error is too small in one tail and the pooled error in the other.
        safe_error = max(error, float(np.sqrt(pooled * (1 / clients).sum())))
        spread = float(np.sqrt(variance.mean() or pooled))
        interval = gap - Z_95 * error, gap + Z_95 * error
        yield Difference(name, float(mean[0]), float(mean[1]), interval, gap / spread, gap / safe_error)


def _values(counts: dict[Any, np.ndarray]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    return (({"value": value}, own) for value, own in counts.items() if value is not False)


def _bands(counts: dict[Any, np.ndarray]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Every stretch between two cuts. What sets one end of a scale apart shows in the mean."""
    ends = [end for end in counts if np.isfinite(end)]
    up_to = dict(zip(ends, accumulate(counts[end] for end in ends), strict=True))
    return (({"band": (low, high)}, up_to[high] - up_to[low]) for low, high in combinations(ends, 2))


def lead_up(table: Table, months_before: str, month: str, columns: Sequence[str]) -> pd.DataFrame:
    """Each column's mean by months before an event, beside that of the others (blank there) in the same months."""
    source = as_rows(table)
    names = source.attributes(columns)
    rows = source.select(names, before=source.column(months_before), month=source.column(month))
    figures = ", ".join(f"count({x}) AS n{x}, avg({x}::DOUBLE) AS {x}" for x in names)
    cells = rows.get(f"SELECT before, month, {figures} GROUP BY 1, 2 ORDER BY 1 DESC, 2")
    others = cells[cells["before"].isna()].set_index("month")
    found = [
        (name, before, *(_mean(side[x], own[f"n{x}"]) for side in (own, others.reindex(own["month"]))))
        for x, name in names.items()
        for before, own in cells.groupby("before", sort=False)
    ]
    return pd.DataFrame(found, columns=["column", "months_before", "group", "others"])


def _mean(values: pd.Series, weights: pd.Series) -> float:
    known = values.notna().to_numpy() & (weights.to_numpy() > 0)
    return float(np.average(values.to_numpy()[known], weights=weights.to_numpy()[known])) if known.any() else np.nan
