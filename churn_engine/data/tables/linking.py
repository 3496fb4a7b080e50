"""Tying a table's rows to their clients."""

import pandas as pd

from churn_engine.data.parsing.text import by_distinct
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.rows import drop_rows


def loose_ids(ids: pd.Series) -> pd.Series:
    return ids.str.lower().str.lstrip("0")


def known_ids(ids: pd.Series, known: pd.Series) -> pd.Series:
    """Each id as `known` spells it, even if it has lost its leading zeros or its case, and NaN if it is not there."""
    known = known.drop_duplicates()

    def respell(distinct: pd.Series) -> pd.Series:
        strange = pd.Index(known).get_indexer(distinct) < 0  # `isin` is many times slower on text
        if strange.any():
            by_loose_id = known.set_axis(loose_ids(known))[lambda spelled: ~spelled.index.duplicated(keep=False)]
            distinct = distinct.mask(strange, loose_ids(distinct).map(by_loose_id).astype("str"))
        return distinct.astype(ids.dtype.name)

    return by_distinct(ids, respell)


def with_earlier(ids: pd.Series, earlier: pd.Series) -> pd.Series:
    """These ids, and the earlier ones that are not among them in any spelling."""
    gone = pd.Index(loose_ids(ids).unique()).get_indexer(loose_ids(earlier)) < 0
    return pd.concat([ids, earlier[gone]], ignore_index=True)


def link_clients(sheet: Sheet, table: pd.DataFrame, clients: pd.Series) -> pd.DataFrame:
    """Set aside the rows of unknown clients."""
    written = table["client_id"]
    linked = known_ids(written, clients)
    unknown = linked.isna() & written.notna()
    if (pd.Index(clients.unique()).get_indexer(written[linked.notna()].unique().astype("str")) < 0).any():
        sheet.report.warn("Some ids were matched to clients despite different leading zeros or letter case.")
    if unknown.any():
        strangers = examples(written[unknown].unique())
        if unknown.all():
            remedy = f"Name the matching id with --id, or as columns.client_id under {sheet.section}"
            raise sheet.error(f"none of its clients ({strangers}) is in the clients table", remedy)
        sheet.report.warn(f"{unknown.sum():,} rows are of clients not in the clients table ({strangers}).")
    return drop_rows(sheet, table.assign(client_id=linked), unknown, "unknown client")


def without_former(sheet: Sheet, table: pd.DataFrame, listed: pd.Series, clients: pd.Series | None) -> pd.DataFrame:
    """Set aside the rows of those whom an extract lists, but who were no client in any month of its history."""
    if "client_id" not in table or clients is None:
        return table
    former = listed[known_ids(listed, clients).isna()]
    rows = known_ids(table["client_id"], former).notna() if len(former) else pd.Series(False, table.index)
    return drop_rows(sheet, table, rows, "no client during the history")
