"""Taking a new delivery into a bank. What concerns all clients is decided first, so that parts can be merged apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, with_text
from churn_engine.data.parsing.text import categories
from churn_engine.data.tables.linking import known_ids
from churn_engine.data.tables.rows import sort_rows

SPELLED = ("institution", "product", "kind")
MONTHLY = ("clients", "balances", "context")
FIRST_DAYS = pd.Timedelta(days=7)


@dataclass(frozen=True)
class Outline:
    """What merging must know of tables that it does not hold, by table."""

    months: dict[str, pd.DataFrame]  # each month's first date (`min`) and number of rows (`size`)
    spellings: dict[tuple[str, str], list[str]]  # and by column

    @classmethod
    def of(cls, bank: Bank) -> Self:
        months, spellings = {}, dict[tuple[str, str], list[str]]()
        for name, table in bank.tables.items():
            if name != "clients":
                spellings |= {(name, c): table[c].dropna().unique().tolist() for c in SPELLED if c in table}
            if (when := _time_column(name)) in table and (name != "clients" or bank.has_months):
                days = table[when].value_counts().reset_index()
                by_month = days.groupby(days[when].dt.to_period("M"))
                months[name] = by_month.agg(min=(when, "min"), size=("count", "sum"))
        return cls(months, spellings)

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        months = {name: pd.concat(part.months[name] for part in parts) for name in parts[0].months}
        return cls(
            {name: rows.groupby(level=0).agg({"min": "min", "size": "sum"}) for name, rows in months.items()},
            {key: [value for part in parts for value in part.spellings[key]] for key in parts[0].spellings},
        )


@dataclass(frozen=True)
class Delivery:
    """A month that is delivered again replaces the earlier delivery, so merging twice changes nothing."""

    bank: Bank  # in the old bank's spellings
    replaced: dict[str, pd.Index]  # by table, the months whose old rows go
    months: dict[str, pd.Index]  # and those that have rows afterwards

    @classmethod
    def of(cls, new: Bank, old: Outline) -> Self:
        tables, now = new.tables, Outline.of(new).months
        for (name, column), known in old.spellings.items():
            if column in tables.get(name, ()):
                tables[name] = tables[name].assign(**{column: categories(tables[name][column], dict.fromkeys(known))})
        replaced = {name: _replaced_months(name, old.months[name], now) for name in now.keys() & old.months.keys()}
        months = {name: rows.index.union(now.get(name, rows).index) for name, rows in (now | old.months).items()}
        return cls(replace(new, **tables), replaced, months)

    def merged(self, old: Bank, new: Bank) -> Bank:
        """`new` is the delivery's `bank`, or the part of it that belongs with `old`."""
        tables = old.tables | {name: _with_old_ids(with_text(table), old, new) for name, table in new.tables.items()}
        for name in (old.tables.keys() & new.tables.keys()) - {"clients"}:
            kept = old.tables[name][~self._goes(name, old.tables[name], tables[name])]
            tables[name] = sort_rows(pd.concat([kept, tables[name]], ignore_index=True))
        return replace(old, through=None, **tables | {"clients": self._clients(old, tables["clients"])})

    def _clients(self, old: Bank, new: pd.DataFrame) -> pd.DataFrame:
        if len(self.bank.columns) < len(old.columns):  # no clients table came, only the ids in the other tables
            return old.clients
        if old.has_months:
            kept = old.clients[~self._goes("clients", old.clients, new)]
            return pd.concat([kept, new]).sort_values(["client_id", "month"], ignore_index=True)
        if len(old.columns) == 1:  # ids alone, which stand for everyone in the other tables
            new = pd.concat([old.clients, new]).drop_duplicates()
        return new.sort_values("client_id", ignore_index=True)

    def _goes(self, name: str, old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
        """The old rows that the new ones replace."""
        if name == "literacy":
            keys = [key for key in ("client_id", "date") if key in old and key in new]
            return np.asarray(pd.MultiIndex.from_frame(old[keys]).isin(pd.MultiIndex.from_frame(new[keys])))
        goes = old[_time_column(name)].dt.to_period("M").isin(self.replaced[name])
        return np.asarray(goes if name in MONTHLY else goes | _also_in(old, new))


def _time_column(table: str) -> str:
    return "month" if table in MONTHLY else "date"


def _with_old_ids(table: pd.DataFrame, old: Bank, new: Bank) -> pd.DataFrame:
    """A month saved by a spreadsheet, which drops leading zeros, must not turn every client into a new one."""
    if "client_id" not in table:
        return table
    ids = table["client_id"]
    linked = known_ids(ids, old.clients["client_id"])
    respelled = linked.notna() & ~linked.isin(new.clients["client_id"].unique())
    return table.assign(client_id=ids.mask(respelled, linked))


def _replaced_months(name: str, before: pd.DataFrame, delivered: dict[str, pd.DataFrame]) -> pd.Index:
    """Months that the new rows cover afresh. A few late postings, or a month's second half, only add to it."""
    now = delivered[name]
    if name in MONTHLY:
        return now.index
    before = before.reindex(now.index)
    again = now.index[(now["min"] <= before["min"] + FIRST_DAYS) & (now["size"] >= before["size"] / 2)]
    # The clients' whole history may come with one month of this table, whose earlier months must then stay.
    listed = delivered.get("clients", now[:0]).index
    return again.union(listed) if listed.isin(now.index).all() else again


def _also_in(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """The old rows that the new table repeats, as many times as it repeats them."""
    shared = sorted(set(old) & set(new))

    def occurrences(table: pd.DataFrame) -> pd.MultiIndex:
        content = pd.util.hash_pandas_object(table[shared], index=False)
        return pd.MultiIndex.from_arrays([content, content.groupby(content).cumcount()])

    near = old[old["date"].isin(new["date"].unique())]
    return pd.Series(occurrences(near).isin(occurrences(new)), near.index).reindex(old.index, fill_value=False)
