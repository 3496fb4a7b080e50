"""The `client_id` and `month` of each row of the clients table, which fix the order of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.data.bank import by_value
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.parsing.dates import dates
from churn_engine.data.parsing.kinds import checked
from churn_engine.data.parsing.text import ids
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.dating import AGE_NOTE, AS_OF
from churn_engine.data.tables.rows import one_row_each
from churn_engine.data.vocabulary import fold, key, lists
from churn_engine.schema import Column

SOURCE_ROW = "source_row"
ID_DIGITS = 10
MOST_SEPARATE_COLUMNS = 80  # near 100, pandas warns unless they are copied into one block
ONE_ROW_EACH = (
    'Keep one row per client, name the id with --id, or give the month column role = "month" in workspace.toml. '
    "If the rows are purchases or other activity, say with --inactive-months how long a silence means leaving"
)


@dataclass(frozen=True)
class Keys:
    """`table` is sorted, and `order` holds the place of each of its rows in the sheet."""

    table: pd.DataFrame
    order: np.ndarray

    def sorted(self, values: pd.Series) -> pd.Series:
        return pd.Series(values.array.take(self.order), name=values.name, copy=False)

    def joined(self, sheet: Sheet, columns: dict[str, pd.Series]) -> pd.DataFrame:
        """The keys beside sorted columns, with one row for each key. The sheet's cells are let go."""
        sheet.release()
        table = pd.DataFrame({**self.table, **columns}, copy=len(columns) > MOST_SEPARATE_COLUMNS)
        return one_row_each(sheet, table, list(self.table), ONE_ROW_EACH)


def read_keys(sheet: Sheet, id_header: str | None, month_header: str | None, date_format: str | None) -> Keys:
    """Rows without their keys are set aside."""
    table = pd.DataFrame({"client_id": _client_ids(sheet, id_header) if id_header else _stand_in_ids(sheet)})
    if month_header:
        table["month"] = checked(sheet, month_header, dates(sheet, month_header, date_format, monthly=True), "dates")
        sheet.set_aside(table["month"].isna(), "no month")
    if sheet.cells.empty:
        raise sheet.error(f"no row has a value in {month_header or id_header!r}", "Name the id column with --id")
    table = table.dropna(ignore_index=True).sort_values(list(table))
    return Keys(table.reset_index(drop=True), table.index.to_numpy())


def _client_ids(sheet: Sheet, header: str) -> pd.Series:
    client = ids(sheet, header)
    total = client.str.lower().isin(lists("values")["totals"])
    sheet.set_aside(client.isna(), "no client id")
    sheet.set_aside(total, "total line")
    return client[client.notna() & ~total]


def _stand_in_ids(sheet: Sheet) -> pd.Series:
    """Ids that put the rows in an order of their own, until it is known which column is the label."""
    sheet.report.warn(
        f"There is no id column, so ids are made from each row's values, and {SOURCE_ROW} gives its place in the file. "
        "Name an id with --id."
    )
    sheet.report.duplicates = int(sheet.cells.duplicated().sum())
    stand_ins = _content_ids(sheet.cells[sorted(sheet.cells, key=fold)])
    if not sheet.find(SOURCE_ROW):
        sheet.cells[SOURCE_ROW] = sheet.cells.index + 1
    return stand_ins


def with_made_ids(table: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """A row keeps its id, and so its fold and contacts, in any file, labelled or not, whatever its columns' roles."""
    kept = [column for column in columns if column.name != AS_OF and column.note != AGE_NOTE]
    names = [c.name for c in kept if c.role not in ("id", "label") and not _is_a_place(c.name)]
    values = by_value(table[names or ["client_id"]])
    return table.assign(client_id=_content_ids(values)).sort_values("client_id", ignore_index=True)


def has_source_row(columns: Sequence[Column]) -> bool:
    return any(key(column.name) == key(SOURCE_ROW) for column in columns)


def _is_a_place(name: str) -> bool:
    return key(name) == key(SOURCE_ROW) or is_row_number_name(name)


def _content_ids(table: pd.DataFrame) -> pd.Series:
    hashes = pd.util.hash_pandas_object(table, index=False) % 10**ID_DIGITS
    made, twin = "R" + hashes.astype("str").str.zfill(ID_DIGITS), hashes.groupby(hashes).cumcount()
    return made.where(twin == 0, made + "-" + (twin + 1).astype("str"))
