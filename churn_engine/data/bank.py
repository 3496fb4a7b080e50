"""A bank's tables after reading: typed, checked and under the engine's names."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.schema import Column, Meaning, Role

CLIENT_TABLES = ("clients", "transactions", "activity", "balances", "literacy", "calls", "campaigns", "complaints")
TABLES = (*CLIENT_TABLES, "context")


@dataclass(frozen=True)
class Bank:
    """Every table has text `client_id`s and datetime `date` and `month` (a month's first day), and is sorted by them.

    `clients` holds `client_id`, `month` where there is a row per client and month, and each input column under its
    export name, with numbers parsed and categories as spelled. `columns` describes every column of `clients`.
    Text in `transactions`, `activity` and `balances` is categorical as it comes from the reader, and plain from a run.
    """

    clients: pd.DataFrame
    columns: tuple[Column, ...]
    transactions: pd.DataFrame | None = None
    activity: pd.DataFrame | None = None
    balances: pd.DataFrame | None = None
    context: pd.DataFrame | None = None
    literacy: pd.DataFrame | None = None
    calls: pd.DataFrame | None = None
    campaigns: pd.DataFrame | None = None  # no model of churn reads it
    complaints: pd.DataFrame | None = None
    through: pd.Timestamp | None = None  # the whole bank's last date, where this is a part of one

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name in TABLES if (table := getattr(self, name)) is not None}

    @property
    def label(self) -> Column | None:
        return next(iter(self.with_role("label")), None)

    @property
    def has_months(self) -> bool:
        return bool(self.with_role("month"))

    @cached_property
    def last_date(self) -> pd.Timestamp | None:
        """The last day observed: the latest dated row, unless that lies outside the clients' last month."""
        if self.through is not None:
            return self.through
        dated = (table for table in (self.transactions, self.activity) if table is not None and len(table))
        latest = max((table["date"].max() for table in dated), default=None)
        if not self.has_months or self.clients.empty:
            return latest
        start = self.clients["month"].max()
        end = start + pd.offsets.MonthEnd()
        return latest if latest is not None and start <= latest <= end else end

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    def meaning(self, meaning: Meaning) -> Column | None:
        return next((column for column in self.columns if column.meaning == meaning), None)

    @property
    def age_columns(self) -> set[str]:
        return {column.name for column in self.columns if column.meaning in ("age", "age_group")}

    def only(self, client_ids: Collection[str]) -> Self:
        """The same bank with these clients alone."""
        wanted = pd.Index(client_ids, dtype="str").unique()
        kept = {
            name: with_text(table[_is_among(table["client_id"], wanted)]).reset_index(drop=True)
            for name, table in self.tables.items()
            if name in CLIENT_TABLES
        }
        return replace(self, through=self.last_date, **kept)


def _is_among(ids: pd.Series, wanted: pd.Index) -> np.ndarray:
    """`isin` goes through text one value at a time, in Python."""
    codes, distinct = pd.factorize(ids, use_na_sentinel=False)
    return np.asarray((wanted.get_indexer(distinct.astype("str")) >= 0)[codes])


def with_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its categoricals as plain text, several times faster than `astype`."""
    coded = {name: column.array for name, column in table.select_dtypes("category").items()}
    return table.assign(
        **{
            name: coding.categories.astype("str").array.take(coding.codes, allow_fill=True)
            for name, coding in coded.items()
        }
    )


def flag_values(values: pd.Series, column: Column) -> pd.Series:
    """A flag as 1.0 or 0.0, with NaN where it is blank."""
    return values.isin(column.yes).astype(float).where(values.notna())


def by_value(table: pd.DataFrame) -> pd.DataFrame:
    """For hashing: a column may be whole numbers in one file or part, and fractions in another."""
    return table.astype(dict.fromkeys(table.select_dtypes(["number", "bool"]), float))
