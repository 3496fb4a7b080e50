"""Taking a delivery into a bank. Its rows update those that they stand for and join the rest, which stay."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, by_value, with_text
from churn_engine.data.parsing.text import categories
from churn_engine.data.tables.rows import known_ids, sort_rows

SPELLED = ("institution", "product", "kind")
# What a row stands for. Transactions and calls have no such key.
KEYS = {
    "clients": ("client_id", "month"),
    "balances": ("client_id", "month", "product"),
    "activity": ("client_id", "date"),
    "literacy": ("client_id", "date"),
    "context": ("month",),
    "campaigns": ("client_id", "campaign"),
}
LASTING_ROLES = ("name", "manager", "sensitive")


def months_of(table: pd.DataFrame) -> pd.Series:
    """Each row's month, as in "2025-06", or "" where it has none."""
    when = table.filter(["month", "date"]).select_dtypes("datetime")
    days = when.iloc[:, 0].to_numpy() if when.shape[1] else np.full(len(table), "NaT", "datetime64[D]")
    codes, months = pd.factorize(days.astype("datetime64[M]").view("int64"))
    names = [str(month).replace("NaT", "") for month in months.view("datetime64[M]")]
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(names, dtype="str")), table.index)


@dataclass(frozen=True)
class Delivery:
    """What concerns all clients is decided first, so that parts can be merged apart. Merging twice changes nothing."""

    bank: Bank  # in the old bank's spellings
    replaced: dict[str, set[str]]  # by table, the months whose old rows all go
    lacking: list[str]  # the clients' columns, other than inputs, that it leaves blank throughout

    @classmethod
    def of(cls, new: Bank, old_parts: Iterable[Bank], *, replacing: bool = False) -> Self:
        tables, known = new.tables, dict[tuple[str, str], dict[str, None]]()
        for part in old_parts:
            for name in (part.tables.keys() & tables.keys()) - {"clients"}:
                for column in set(SPELLED) & set(part.tables[name]) & set(tables[name]):
                    known.setdefault((name, column), {}).update(
                        dict.fromkeys(part.tables[name][column].dropna().unique())
                    )
        for (name, column), spellings in known.items():
            tables[name] = tables[name].assign(**{column: categories(tables[name][column], spellings)})
        lacking = [
            column.name for column in new.columns if column.role != "input" and new.clients[column.name].isna().all()
        ]
        return cls(replace(new, **tables), _covered_months(new) if replacing else {}, lacking)

    def merged(self, old: Bank, new: Bank) -> Bank:
        """`new` is the delivery's `bank`, or the part of it that belongs with `old`."""
        delivered = {name: _with_old_ids(with_text(table), old, new) for name, table in new.tables.items()}
        if len(new.columns) < len(old.columns):  # no clients table came, only the ids in the other tables
            del delivered["clients"]
        else:
            delivered["clients"] = self._completed(old, delivered["clients"])
        tables = old.tables | delivered
        for name in old.tables.keys() & delivered.keys():
            kept = old.tables[name][~self._goes(name, old.tables[name], delivered[name])]
            tables[name] = sort_rows(pd.concat([kept, delivered[name]], ignore_index=True))
        return replace(old, through=None, **tables)

    def _completed(self, old: Bank, new: pd.DataFrame) -> pd.DataFrame:
        """The clients' rows, with what was known where they are silent: the label, and columns that were left out."""
        keys = ["client_id", "month"] if old.has_months else ["client_id"]
        if new.empty or not (silent := [c for c in old.columns if c.name in self.lacking or c.role == "label"]):
            return new
        stored = old.clients[[*keys, *(column.name for column in silent)]]
        same = new[keys].merge(stored, how="left", on=keys, indicator="_row").set_axis(new.index)
        last = (
            new[["client_id"]].merge(stored.drop_duplicates("client_id", keep="last"), how="left").set_axis(new.index)
        )
        is_later = (same["_row"] == "left_only") & (new["month"] > last["month"] if old.has_months else False)
        filled = {}
        for column in silent:
            lasts = last[column.name].isin(column.yes) if column.role == "label" else column.role in LASTING_ROLES
            known = same[column.name].mask(is_later & lasts, last[column.name])
            if (new[column.name].isna() & known.notna()).any():
                values = new[column.name].astype(object).fillna(known)
                filled[column.name] = values.astype((stored if values.notna().all() else new)[column.name].dtype)
        return new.assign(**filled)

    def _goes(self, name: str, old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
        """The old rows that the new ones replace."""
        if name in KEYS:
            keys = [key for key in KEYS[name] if key in old and key in new]
            goes = pd.MultiIndex.from_frame(old[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
        else:
            goes = restated(old, new)
        return np.asarray(goes | months_of(old).isin(self.replaced.get(name, ())))


def _with_old_ids(table: pd.DataFrame, old: Bank, new: Bank) -> pd.DataFrame:
    """A month saved by a spreadsheet, which drops leading zeros, must not turn every client into a new one."""
    if "client_id" not in table:
        return table
    ids = table["client_id"]
    linked = known_ids(ids, old.clients["client_id"])
    respelled = linked.notna() & ~linked.isin(new.clients["client_id"].unique())
    return table.assign(client_id=ids.mask(respelled, linked))


def _covered_months(new: Bank) -> dict[str, set[str]]:
    """Late postings for a month that the clients table does not cover are never all of that month."""
    months = {name: set(months_of(table).unique()) for name, table in new.tables.items()}
    occasional = ("literacy", "calls", "campaigns", "complaints")
    return {name: listed & months["clients"] for name, listed in months.items() if name not in occasional}


def restated(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """The old events that the new table repeats, and all that its clients had on the days that it gives afresh.

    It does so if it has most of their known events of that month, by date or by amount. A month's second half, or a
    few late postings, only add to it.
    """
    before, now = (table.assign(month=months_of(table).astype("str")) for table in (old[_is_near(old, new)], new))
    repeated = _also_in(before, now, sorted(set(before) & set(now)))
    if not {"client_id", "date"} <= set(before) & set(now):
        return repeated.reindex(old.index, fill_value=False)
    keys = ["client_id", "month"]
    before = before[pd.MultiIndex.from_frame(before[keys]).isin(pd.MultiIndex.from_frame(now[keys]))]
    span = now.groupby("month")["date"].agg(["min", "max"]).reindex(before["month"]).set_axis(before.index)
    is_spanned, found = before["date"].between(span["min"], span["max"]), _also_in(before, now, ["client_id", "date"])
    if "amount" in before:
        found |= is_spanned & _also_in(before, now, [*keys, "amount"])
    matches = found.groupby(before["month"])
    goes = is_spanned & (matches.transform("mean") > 0.5) & (matches.transform("sum") > 1)
    return goes.reindex(old.index, fill_value=False) | repeated.reindex(old.index, fill_value=False)


def _is_near(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return months_of(old).isin(months_of(new).unique())


def _also_in(old: pd.DataFrame, new: pd.DataFrame, columns: list[str]) -> pd.Series:
    """The old rows whose values the new table repeats, as many times as it repeats them."""

    def occurrences(table: pd.DataFrame) -> pd.MultiIndex:
        content = pd.util.hash_pandas_object(by_value(table[columns]), index=False)
        return pd.MultiIndex.from_arrays([content, content.groupby(content).cumcount()])

    return pd.Series(occurrences(old).isin(occurrences(new)), old.index)
