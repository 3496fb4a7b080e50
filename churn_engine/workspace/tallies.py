"""What the manifest says of a run's rows, in forms that add up over its parts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from churn_engine.data.bank import Bank, by_value
from churn_engine.data.merge import months_of
from churn_engine.partitions import frontier, joined
from churn_engine.schema import Column
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, ProfiledColumn

MonthRows = Counter[tuple[str, str]]  # by table and month


@dataclass(frozen=True)
class InputTally:
    """All that stays in memory of tables that were stored."""

    front: Bank
    clients: int  # in any month
    row_hashes: dict[str, int]
    rows: MonthRows

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        front = frontier(joined([part.front for part in parts])) if len(parts) > 1 else parts[0].front
        hashes, rows = summed_hashes([part.row_hashes for part in parts]), sum((p.rows for p in parts), MonthRows())
        return cls(front, sum(part.clients for part in parts), hashes, rows)


@dataclass(frozen=True)
class ScoreTally:
    clients: int  # in the latest month
    seen: dict[str, Counter[Any]]  # by column: the counts of its commonest values, or of its telling numbers

    @classmethod
    def of(cls, clients: int, rows: pd.DataFrame, columns: Sequence[Column]) -> Self:
        return cls(clients, {column.name: _seen(column, rows[column.name]) for column in columns})


def month_rows(tables: Mapping[str, pd.DataFrame]) -> MonthRows:
    counts = {name: months_of(table).value_counts() for name, table in tables.items()}
    return MonthRows(
        {(name, str(month)): rows for name, by_month in counts.items() for month, rows in by_month.items()}
    )


def row_hashes(tables: Mapping[str, pd.DataFrame]) -> dict[str, int]:
    """A hash of each table's content, whatever the order of its rows and columns."""
    return {
        name: int(pd.util.hash_pandas_object(table.sort_index(axis=1), index=False).sum())
        for name, table in tables.items()
    }


def value_hashes(tables: Mapping[str, pd.DataFrame]) -> dict[str, int]:
    return row_hashes({name: by_value(table) for name, table in tables.items()})


def summed_hashes(parts: Sequence[Mapping[str, int]]) -> dict[str, int]:
    return {name: sum(part.get(name, 0) for part in parts) % 2**64 for name in parts[0]}


def profiled(column: Column, parts: Sequence[ScoreTally]) -> ProfiledColumn:
    counts, seen = sum((part.seen[column.name] for part in parts), Counter[Any]()), dict[str, object]()
    if column.kind in ("flag", "category"):
        seen = {"values": sorted(counts, key=lambda value: (-counts[value], value))[:MAX_LISTED_VALUES]}
    elif counts:
        seen = {"minimum": min(counts), "maximum": max(counts), "whole_numbers": all(n % 1 == 0 for n in counts)}
    return ProfiledColumn.model_validate(column.model_dump() | seen)


def _seen(column: Column, values: pd.Series) -> Counter[Any]:
    if column.kind in ("flag", "category"):
        return Counter(values.value_counts(sort=False).sort_index().nlargest(MAX_LISTED_VALUES).to_dict())
    if column.kind == "number" and len(numbers := values.dropna().to_numpy(float)):
        return Counter([numbers.min(), numbers.max(), *numbers[numbers != numbers.round()][:1]])
    return Counter()
