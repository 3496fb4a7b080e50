"""One table that came as several files or sheets: a month or a year each, or the parts of a long export."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from churn_engine.data.extract.columns import WORDS, event_header
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.parsing.text import texts
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.headers import named_headers
from churn_engine.data.vocabulary import key, mentions

COINCIDENCE = 0.5  # of the rows of their days: fewer equal rows are events that happened twice


def check_alike(first: Sheet, sheet: Sheet) -> None:
    """A later export may have gained a column, unless it is one that the table is read by."""
    odd = [header for one, other in ((first, sheet), (sheet, first)) for header in one.cells if not other.find(header)]
    may_differ = first.report.name == "transactions" and (set(odd) <= set(first.cells) or set(odd) <= set(sheet.cells))
    if odd and (not may_differ or any(set(odd) & set(named_headers(each, None).values()) for each in (first, sheet))):
        cause = f"it is named like {first.report.source}, but only one of them has {examples(odd, 6)}"
        raise sheet.error(cause, "Give the files of one table the same columns, or keep one")


def stack(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of all in one sheet, with those that two exports share counted once."""
    first, lengths = sheets[0], [len(sheet.cells) for sheet in sheets]
    if len(sheets) == 1:
        return first
    filled = [sheet for sheet in sheets if len(sheet.cells)] or [first]
    headers = {key(header): header for sheet in sheets for header in sheet.cells}
    cells = {header: _joined([_taken(sheet, header) for sheet in filled]) for header in headers.values()}
    whole = replace(first, cells=pd.DataFrame(cells, copy=False))
    for sheet in sheets[1:]:
        whole.report.add(sheet.report)
    if first.report.source != sheets[-1].report.source:
        whole.report.source += f" to {sheets[-1].report.source} ({len(sheets)} files)"
    _drop_overlap(whole, pd.Series(np.repeat(np.arange(len(sheets), dtype=np.int32), lengths)))
    return whole


def _taken(sheet: Sheet, name: str) -> pd.Series:
    """The column leaves its sheet, so that the table is never held twice."""
    header = sheet.find(name)
    return sheet.cells.pop(header) if header else pd.Series(index=sheet.cells.index, dtype="str")


def _joined(parts: list[pd.Series]) -> pd.Series:
    """A short file may hold as text what a long one holds as codes or as numbers."""
    if any(part.dtype == "category" for part in parts):
        coded = (part if part.dtype == "category" else texts(part).astype("category") for part in parts)
        return pd.Series(union_categoricals([p.cat.set_categories(p.cat.categories.astype("str")) for p in coded]))
    is_uniform = len({part.dtype.kind for part in parts}) == 1
    return pd.concat(parts if is_uniform else map(texts, parts), ignore_index=True)


def _drop_overlap(sheet: Sheet, file: pd.Series) -> None:
    """Exports that overlap must agree on the days that they share."""
    stamps = [h for h in sheet.cells if mentions(h, WORDS["loading"]) or is_row_number_name(h)]
    repeated = _in_a_later_file(sheet.cells.drop(columns=stamps), file)
    if not repeated.any():
        return
    header = event_header(sheet)
    day = pd.Series(pd.factorize(sheet.cells[header])[0] if header else 0, file.index)
    share = repeated[repeated.groupby([file, day]).transform("any")].mean()
    if share == 1:
        sheet.set_aside(repeated, "also in a later file")
    elif share >= COINCIDENCE:
        cause = f"the files overlap, and {1 - share:.1%} of the rows that they should share differ"
        raise sheet.error(cause, "Keep the latest file, or export periods that do not overlap")


def _in_a_later_file(cells: pd.DataFrame, file: pd.Series) -> pd.Series:
    """Narrowing column by column spares most rows a comparison of their text."""
    shared, group = file, np.zeros(len(file), np.int64)
    for header in sorted(cells, key=lambda header: cells[header].dtype == "str"):
        codes, distinct = pd.factorize(cells[header].loc[shared.index], use_na_sentinel=False)
        group = pd.factorize(group * len(distinct) + codes)[0]
        spans = (shared.groupby(group).transform("min") < shared.groupby(group).transform("max")).to_numpy()
        shared, group = shared[spans], group[spans]
    return (shared < shared.groupby(group).transform("max")).reindex(file.index, fill_value=False)
