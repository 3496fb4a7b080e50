"""Sorting a table's rows, tying them to their clients, and setting aside those that repeat or disagree."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.parsing.text import by_distinct
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Sheet

FEW_CONFLICTS = 0.05


def drop_rows(sheet: Sheet, table: pd.DataFrame, rows: pd.Series, reason: str) -> pd.DataFrame:
    sheet.report.put_aside(reason, int(rows.sum()))
    return table[~rows] if rows.any() else table


def sort_rows(table: pd.DataFrame) -> pd.DataFrame:
    """By client and time, then by content, so that the source's order leaves no trace."""
    leading = [name for name in ("client_id", "date", "month") if name in table]
    position = np.zeros(len(table), dtype=np.int64)
    for name in leading:
        codes, distinct = pd.factorize(table[name], sort=True, use_na_sentinel=False)
        position *= len(distinct)
        position += codes
    rest = table[sorted(set(table) - set(leading))]

    def content(rows: np.ndarray) -> list[np.ndarray]:
        return [pd.util.hash_pandas_object(rest.take(rows), index=False).to_numpy()] if rest.shape[1] else []

    return table.take(order_by(position, content)).reset_index(drop=True)


def repeats_previous(table: pd.DataFrame) -> np.ndarray:
    """Whether each row equals the one before it, as a repeat does once the rows are sorted."""
    same = np.arange(len(table)) > 0
    for _, column in table.items():
        values, blank = column.array, column.isna().to_numpy()
        same[1:] &= (values[1:] == values[:-1]) | (blank[1:] & blank[:-1])
    return same


def one_row_each(sheet: Sheet, table: pd.DataFrame, keys: list[str], remedy: str) -> pd.DataFrame:
    """Drop a sorted table's repeats. Rows that disagree are all set aside if few, since none is plainly right."""
    follows = repeats_previous(table[keys])
    if not follows.any():
        return table
    shared = table[follows | np.roll(follows, -1)]
    counters = [name for name in table if is_row_number_name(name)]
    repeats = shared.sort_values([*keys, *counters]).drop(columns=counters).duplicated()
    versions = shared.drop(repeats.index[repeats])
    disputed = versions.loc[versions.duplicated(keys, keep=False), keys[0]]
    cause = f"{len(disputed):,} rows share their {' and '.join(keys)} with a different row ({examples(disputed)})"
    if len(disputed) > FEW_CONFLICTS * len(table):
        raise sheet.error(cause, remedy)
    if len(disputed):
        sheet.report.warn(f"{cause}, and were set aside.")
    sheet.report.put_aside(DUPLICATE, int(repeats.sum()))
    sheet.report.put_aside(f"different rows for one {' and '.join(keys)}", len(disputed))
    return table.drop([*repeats.index[repeats], *disputed.index]).reset_index(drop=True)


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


def order_by(keys: np.ndarray, tie_breakers: Callable[[np.ndarray], Sequence[np.ndarray]]) -> np.ndarray:
    """The order of the keys. `tie_breakers` gives further keys for these rows, and is spared those with no tie."""
    order = np.argsort(keys, kind="stable")
    repeats = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
    rows = order[tied]
    order[tied] = rows[np.lexsort([*reversed(tie_breakers(rows)), keys[rows]])]
    return order
