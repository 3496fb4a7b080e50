"""Blanks, impossible values and outliers in a table's columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from churn_engine.analysis.rows import Rows, Table, as_rows
from churn_engine.data.vocabulary import mentions
from churn_engine.schema import Column

FAR_OUT = 3  # Tukey's fence, in interquartile ranges
OLDEST = 120
NEVER_NEGATIVE = ("count", "number of", "num")
ANY = (-math.inf, math.inf)

Limits = tuple[float, float]


@dataclass(frozen=True)
class Flaw:
    """Cells that are blank, or outside `limits`, of which `example` is the farthest."""

    column: str
    kind: Literal["impossible", "blank", "outlier"]
    cells: int
    share: float
    limits: Limits = ANY
    example: float | None = None


def possible_range(column: Column) -> Limits:
    """What the column's meaning rules out. A balance may be overdrawn, and a rate of change negative."""
    if column.meaning == "age":
        return 0, OLDEST * {"months": 12, "days": 366}.get(column.unit or "", 1)
    is_size = column.meaning in ("tenure", "products", "income") or mentions(column.name, NEVER_NEGATIVE)
    return (0, math.inf) if is_size and not mentions(column.name, ("change", "net", "delta", "diff")) else ANY


def data_quality(
    table: Table,
    columns: Sequence[str] | None = None,
    *,
    possible: Mapping[str, Limits] | None = None,
    typical: Table | None = None,
) -> list[Flaw]:
    """The gravest first. Outliers are judged by the rows in `typical`, by default the table's own."""
    source = as_rows(table)
    names = source.attributes(columns)
    numbers = {alias: name for alias, name in names.items() if source.is_number(name)}
    rows, fences = source.select(names), _fences(source if typical is None else as_rows(typical), numbers)
    figures = [f"count({x}) AS n{x}" for x in names] + [f"min({x}) AS low{x}, max({x}) AS high{x}" for x in numbers]
    (seen,) = rows.get(f"SELECT {', '.join(['count(*) AS n', *figures])}").to_dict("records")
    flaws = [
        Flaw(name, "blank", blanks, blanks / seen["n"])
        for x, name in names.items()
        if (blanks := int(seen["n"] - seen[f"n{x}"]))
    ]
    for x, name in numbers.items():
        allowed = (possible or {}).get(name, ANY)
        low, high = max(allowed[0], fences[x][0]), min(allowed[1], fences[x][1])
        if seen[f"n{x}"] and (seen[f"low{x}"] < low or seen[f"high{x}"] > high):
            flaws += _extremes(rows.select({}, x=f"{x}::DOUBLE"), name, allowed, fences[x], seen["n"])
    return sorted(flaws, key=lambda flaw: (("impossible", "blank", "outlier").index(flaw.kind), -flaw.cells))


def _fences(rows: Rows, numbers: Mapping[str, str]) -> dict[str, Limits]:
    """Zeros are left out of the quartiles, as many clients have none of a thing."""
    if not numbers:
        return {}
    quartiles = ", ".join(f"quantile_disc(nullif({x}, 0), [0.25, 0.5, 0.75]) AS {x}" for x in numbers)
    found = rows.select(numbers).get(f"SELECT {quartiles}").iloc[0]
    return {x: _fence(*map(float, found[x])) if pd.api.types.is_list_like(found[x]) else ANY for x in numbers}


def _fence(first: float, median: float, third: float) -> Limits:
    """Money has a long tail by nature, so a value must be far out on the log scale too."""
    if first == third:
        return ANY if abs(median) <= 1 else (-100 * abs(median), 100 * abs(median))
    low, high = first - FAR_OUT * (third - first), third + FAR_OUT * (third - first)
    return min(low, 0), max(high, third * (third / first) ** FAR_OUT if first > 0 else 0)


def _extremes(values: Rows, name: str, allowed: Limits, fences: Limits, rows: int) -> Iterator[Flaw]:
    found = values.get(
        """SELECT x NOT BETWEEN ? AND ? AS impossible, count(*), arg_max(x, (abs(x), x))
        WHERE x NOT BETWEEN ? AND ? GROUP BY 1""",
        [*allowed, max(allowed[0], fences[0]), min(allowed[1], fences[1])],
    )
    for impossible, cells, example in found.itertuples(index=False):
        limits = allowed if impossible else fences
        yield Flaw(name, "impossible" if impossible else "outlier", cells, cells / rows, limits, example)
