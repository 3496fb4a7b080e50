"""How one group of clients differs from another, column by column, in the columns' own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import needed, ratio
from churn_engine.analysis.rows import Rows, Table, as_rows
from churn_engine.analysis.rules import Condition, round_cuts
from churn_engine.evaluation.metrics import Z_95

FEW_VALUES = 10
CUTS = 6
SMALLEST_EFFECT = 0.05
FEWEST_CLIENTS = 5
VALUE_MUST_BEAT_MEAN = 1.5


@dataclass(frozen=True)
class Difference:
    """Of a number's means or, with a `trait`, of the shares of clients who have that value, band or blank."""

    column: str
    trait: Condition | None
    group: float
    others: float
    interval: tuple[float, float]  # 95%, of group minus others
    effect: float  # in standard deviations
    errors: float  # in standard errors
    is_real: bool = False  # beyond chance, allowing for every comparison made, and not trifling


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
    typical: Table | None = None,
) -> Comparison:
    """Rows where `inside` is true against those where it is false.

    With `month`, the others are taken from the group's own months, so that a season or a trend makes no difference.
    Name `client` if one may have several rows. Numbers are cut into bands to fit `typical`, by default the table.
    """
    source = as_rows(table)
    names = source.attributes(columns, inside, client, month)
    rows = source.select(
        names,
        side=f"{source.column(inside)}::BOOLEAN::TINYINT",
        client=source.column(client),
        month=source.column(month, "0"),
    )
    numbers = {alias: name for alias, name in names.items() if source.is_number(name)}
    sample = (source if typical is None else as_rows(typical)).select(numbers).frame() if numbers else pd.DataFrame()
    values = {alias: sample[alias].to_numpy(float, na_value=np.nan) for alias in numbers}
    cuts = {alias: round_cuts(known, CUTS) for alias, known in values.items() if not _are_few(known)}
    cells = _Cells(rows, list(names), cuts, repeats=client is not None)
    if min(cells.clients) < FEWEST_CLIENTS:
        return Comparison([], *cells.clients)
    tried = [cells.differences(alias, name) for alias, name in names.items()]
    errors = needed(2 * sum(map(len, tried)))
    best = [_most_telling(found, errors) for found in tried if found]
    return Comparison(sorted(best, key=lambda found: (not found.is_real, -abs(found.effect))), *cells.clients)


def _are_few(values: np.ndarray) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known) and 1 < np.ptp(known) <= FEW_VALUES and not (known % 1).any())


def _most_telling(tried: list[Difference], errors: float) -> Difference:
    """A mean is the plainest, unless a value or band says much more, as where the middle of a scale leaves.

    The best of many bands always shows something, so it must be beyond chance in what it adds to the mean.
    """

    def rank(found: Difference) -> tuple[bool, float, bool]:
        size = abs(found.effect) / (VALUE_MUST_BEAT_MEAN if found.trait else 1)
        return found.is_real, round(size, 9), found.effect > 0

    if (mean := tried[0]).trait is None:
        tried = [mean, *(found for found in tried[1:] if abs(found.errors) > math.hypot(errors, mean.errors))]
    judged = (replace(d, is_real=abs(d.errors) > errors and abs(d.effect) >= SMALLEST_EFFECT) for d in tried)
    return max(judged, key=rank)


class _Cells:
    """Sums for each side and month. Arrays have the group in their first row and the others in their second."""

    def __init__(self, rows: Rows, aliases: list[str], cuts: dict[str, list[float]], *, repeats: bool) -> None:
        figures = ["side, month, count(*) AS n", *(f"{_sums_sql(x, cuts[x])} AS {x}" for x in cuts)]
        self._sums = rows.get(f"SELECT {', '.join(figures)} GROUP BY 1, 2").dropna(subset="side")
        self._counts = _value_counts(rows, [alias for alias in aliases if alias not in cuts])
        self._rows, self._cuts, self._months = rows, cuts, pd.Index(sorted(self._sums["month"].unique()))
        self._sizes = self._arrays(self._sums[["n"]])[0]
        group, others = self._sizes
        self._weights = np.array([np.ones_like(group), ratio(group, others)]) * (others > 0)
        distinct = rows.get("SELECT count(DISTINCT client) WHERE side = 1").iat[0, 0] if repeats else group.sum()
        self.clients = int(distinct), int(others[group > 0].max(initial=0))

    def _arrays(self, figures: Any) -> np.ndarray:
        """One for each column of the figures, which have a row for each cell."""
        columns = np.transpose(figures)
        arrays = np.zeros((len(columns), 2, len(self._months)))
        arrays[:, *self._places(self._sums)] = columns
        return np.nan_to_num(arrays)

    def _places(self, cells: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return 1 - cells["side"].to_numpy(int), self._months.get_indexer(cells["month"])

    def differences(self, alias: str, name: str) -> list[Difference]:
        """Of the mean, each trait and the blanks."""
        moments, traits = self._banded(alias, name) if alias in self._cuts else self._by_value(alias, name)
        present, blanks = moments[0], self._sizes - moments[0]
        sums: dict[Condition | None, list[np.ndarray]] = {None: moments} if self._rows.is_number(alias) else {}
        sums |= {trait: [present, count, count] for trait, count in traits.items()}
        sums[Condition(name)] = [self._sizes, blanks, blanks]
        count, total, squares = (np.array([*sums.values()]) * self._weights).sum(axis=3).transpose(1, 0, 2)
        clients = np.array(self.clients) * ratio(count, (self._sizes * self._weights).sum(axis=1))
        figures = zip(sums, clients.tolist(), ratio(total, count).tolist(), ratio(squares, count).tolist(), strict=True)
        return [found for trait in figures if (found := _difference(name, *trait))]

    def _banded(self, alias: str, name: str) -> tuple[list[np.ndarray], dict[Condition, np.ndarray]]:
        """Every stretch between two cuts, or beyond one."""
        count, total, squares, *counts = self._arrays(list(self._sums[alias]))
        up_to = {-np.inf: 0 * count, **dict(zip(self._cuts[alias], counts, strict=True)), np.inf: count}
        bands = {Condition(name, low, high): up_to[high] - up_to[low] for low, high in combinations(up_to, 2)}
        return [count, total, squares], {band: rows for band, rows in bands.items() if band.ends}

    def _by_value(self, alias: str, name: str) -> tuple[list[np.ndarray], dict[Condition, np.ndarray]]:
        cells = self._counts[self._counts[alias].notna()]
        codes, values = pd.factorize(cells[alias], sort=True)
        counts = np.zeros((len(values), *self._sizes.shape))
        counts[codes, *self._places(cells)] = cells["n"]
        numbers = values.to_numpy(float) if self._rows.is_number(alias) else np.zeros(len(values))
        pairs = zip(values.tolist(), counts, strict=True)
        traits = {Condition(name, among=(value,)): count for value, count in pairs if value is not False}
        return [np.tensordot(numbers**power, counts, 1) for power in range(3)], traits


def _difference(
    name: str, trait: Condition | None, clients: list[float], means: list[float], squares: list[float]
) -> Difference | None:
    """Each list has the group's figure, then the others'. Nothing, where a side has too few values or all are alike."""
    (size, other_size), gap = clients, means[0] - means[1]
    variance, other_variance = (max(square - mean**2, 0) for square, mean in zip(squares, means, strict=True))
    if min(clients) < FEWEST_CLIENTS or variance + other_variance + gap**2 <= 1e-12 * sum(squares):
        return None
    share = size / (size + other_size)
    pooled = share * variance + (1 - share) * other_variance + share * (1 - share) * gap**2
    error = math.sqrt(variance / (size - 1) + other_variance / (other_size - 1))
    # On a skewed column, Welch's error is too small in one tail and the pooled error in the other.
    safe_error = max(error, math.sqrt(pooled * (1 / size + 1 / other_size)))
    spread = math.sqrt((variance + other_variance) / 2 or pooled)
    interval = gap - Z_95 * error, gap + Z_95 * error
    return Difference(name, trait, means[0], means[1], interval, gap / spread, gap / safe_error)


def _sums_sql(x: str, cuts: list[float]) -> str:
    """A count for each cut takes a quarter of the time of DuckDB's own histogram."""
    counts = (f"count_if({x}::DOUBLE <= '{cut}'::DOUBLE)" for cut in cuts)
    sums = (f"count({x})", f"sum({x}::DOUBLE)", f"sum({x}::DOUBLE * {x}::DOUBLE)", *counts)
    return f"[{', '.join(f'coalesce({total}, 0)' for total in sums)}]::DOUBLE[]"


def _value_counts(rows: Rows, aliases: list[str]) -> pd.DataFrame:
    """The rows of each side and month with each value of each column, where the other columns are blank."""
    if not aliases:
        return pd.DataFrame()
    keys, sets = f"side, month, {', '.join(aliases)}", ", ".join(f"(side, month, {x})" for x in aliases)
    alike = rows.then(f"SELECT {keys}, count(*) AS n GROUP BY ALL")  # grouping sets would copy every row first
    return alike.get(f"SELECT {keys}, sum(n)::DOUBLE AS n GROUP BY GROUPING SETS ({sets})").dropna(subset="side")


def lead_up(table: Table, months_before: str, month: str, columns: Sequence[str]) -> pd.DataFrame:
    """Each column's mean by months before an event, beside that of the others (blank there) in the same months."""
    source = as_rows(table)
    names = source.attributes(columns)
    rows = source.select(names, before=source.column(months_before), month=source.column(month))
    figures = ", ".join(f"count({x}) AS n{x}, avg({x}::DOUBLE) AS {x}" for x in names)
    cells = rows.get(f"SELECT before, month, {figures} GROUP BY 1, 2 ORDER BY 1 DESC, 2")
    others = cells[cells["before"].isna()].set_index("month")
    found = [
        (name, before, *(_mean(side[x], group[f"n{x}"]) for side in (group, others.reindex(group["month"]))))
        for x, name in names.items()
        for before, group in cells.groupby("before", sort=False)
    ]
    return pd.DataFrame(found, columns=["column", "months_before", "group", "others"])


def _mean(values: pd.Series, weights: pd.Series) -> float:
    known = values.notna().to_numpy() & (weights.to_numpy() > 0)
    return float(np.average(values.to_numpy()[known], weights=weights.to_numpy()[known])) if known.any() else np.nan
