"""Taking a new delivery into a bank."""

from dataclasses import replace

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.tables import sort_rows
from churn_engine.data.values import categories

SPELLED = ("institution", "product", "kind")


def merge(old: Bank, new: Bank) -> Bank:
    """Each month that a new table covers replaces that month of the old one, so merging twice changes nothing."""
    tables = old.tables | new.tables
    for name in old.tables.keys() & new.tables.keys() - {"clients"}:
        tables[name] = _merge_table(name, old.tables[name], new.tables[name])
    tables["clients"] = _merge_clients(old, new)
    return replace(old, through=None, **tables)


def _merge_clients(old: Bank, new: Bank) -> pd.DataFrame:
    if len(new.columns) < len(old.columns):  # the delivery had no clients table, only ids from its other tables
        return old.clients
    if old.has_months:
        kept = old.clients[~old.clients["month"].isin(new.clients["month"].unique())]
        return pd.concat([kept, new.clients]).sort_values(["client_id", "month"], ignore_index=True)
    if len(old.columns) == 1:  # ids alone, which stand for everyone in the other tables
        return sort_rows(pd.concat([old.clients, new.clients]).drop_duplicates())
    return new.clients


def _merge_table(name: str, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    respelled = {c: categories(new[c], old[c].dropna().unique()) for c in SPELLED if c in old and c in new}
    new = new.assign(**respelled)
    if name == "literacy":
        keys = [key for key in ("client_id", "date") if key in old and key in new]
        replaced = pd.MultiIndex.from_frame(old[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
    else:
        replaced = _months(old).isin(_months(new).unique())
    return sort_rows(pd.concat([old[~replaced], new], ignore_index=True))


def _months(table: pd.DataFrame) -> pd.Series:
    return table["month" if "month" in table else "date"].dt.to_period("M")
