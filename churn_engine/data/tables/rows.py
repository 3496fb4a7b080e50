"""Sorting a table's rows, and setting aside those that repeat or disagree."""

import numpy as np
import pandas as pd

from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.ordering import order_by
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
