"""Taking a new delivery into a bank."""

from dataclasses import replace

import pandas as pd

from churn_engine.data.bank import Bank, with_text
from churn_engine.data.parsing.text import categories
from churn_engine.data.tables.linking import known_ids
from churn_engine.data.tables.rows import sort_rows

SPELLED = ("institution", "product", "kind")
FIRST_DAYS = pd.Timedelta(days=7)


def merge(old: Bank, new: Bank) -> Bank:
    """A month that is delivered again replaces the earlier delivery, so merging twice changes nothing."""
    old, new = (replace(bank, **{name: with_text(table) for name, table in bank.tables.items()}) for bank in (old, new))
    arrived = {name: _with_old_ids(table, old, new) for name, table in new.tables.items()}
    months = new.clients["month"].unique() if new.has_months else []
    tables = old.tables | arrived
    for name in (old.tables.keys() & arrived.keys()) - {"clients"}:
        tables[name] = _merge_table(name, old.tables[name], arrived[name], pd.DatetimeIndex(months))
    if len(new.columns) < len(old.columns):  # the delivery had no clients table, only the ids in its other tables
        tables["clients"] = old.clients
    else:
        tables["clients"] = _merge_clients(old, arrived["clients"])
    return replace(old, through=None, **tables)


def _with_old_ids(table: pd.DataFrame, old: Bank, new: Bank) -> pd.DataFrame:
    """A month saved by a spreadsheet, which drops leading zeros, must not turn every client into a new one."""
    if "client_id" not in table:
        return table
    ids = table["client_id"]
    linked = known_ids(ids, old.clients["client_id"])
    respelled = linked.notna() & ~linked.isin(new.clients["client_id"].unique())
    return table.assign(client_id=ids.mask(respelled, linked))


def _merge_clients(old: Bank, new: pd.DataFrame) -> pd.DataFrame:
    if old.has_months:
        kept = old.clients[~old.clients["month"].isin(new["month"].unique())]
        return pd.concat([kept, new]).sort_values(["client_id", "month"], ignore_index=True)
    if len(old.columns) == 1:  # ids alone, which stand for everyone in the other tables
        new = pd.concat([old.clients, new]).drop_duplicates()
    return new.sort_values("client_id", ignore_index=True)


def _merge_table(name: str, old: pd.DataFrame, new: pd.DataFrame, months: pd.DatetimeIndex) -> pd.DataFrame:
    new = new.assign(**{c: categories(new[c], old[c].dropna().unique()) for c in SPELLED if c in old and c in new})
    if name == "literacy" or "month" in old:
        keys = ["month"] if "month" in old else [key for key in ("client_id", "date") if key in old and key in new]
        replaced = pd.MultiIndex.from_frame(old[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
    else:
        whole = _delivered_again(old["date"], new["date"]).union(months.to_period("M"))
        replaced = old["date"].dt.to_period("M").isin(whole) | _also_in(old, new)
    return sort_rows(pd.concat([old[~replaced], new], ignore_index=True))


def _delivered_again(old: pd.Series, new: pd.Series) -> pd.Index:
    """Months that the new dates cover afresh. A few late postings, or a month's second half, only add to it."""
    before, now = (dates.groupby(dates.dt.to_period("M")).agg(["min", "size"]) for dates in (old, new))
    before = before.reindex(now.index)
    return now.index[(now["min"] <= before["min"] + FIRST_DAYS) & (now["size"] >= before["size"] / 2)]


def _also_in(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """The old rows that the new table repeats, as many times as it repeats them."""
    shared = sorted(set(old) & set(new))

    def occurrences(table: pd.DataFrame) -> pd.MultiIndex:
        content = pd.util.hash_pandas_object(table[shared], index=False)
        return pd.MultiIndex.from_arrays([content, content.groupby(content).cumcount()])

    near = old[old["date"].isin(new["date"].unique())]
    return pd.Series(occurrences(near).isin(occurrences(new)), near.index).reindex(old.index, fill_value=False)
