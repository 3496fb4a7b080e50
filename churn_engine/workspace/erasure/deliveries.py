"""Keeping erased clients out of whatever is read later."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from churn_engine.data.bank import Bank, with_text
from churn_engine.data.load import Loaded
from churn_engine.data.report import DataReport
from churn_engine.data.tables.others import distinct
from churn_engine.partitions import client_tables
from churn_engine.wording import counted
from churn_engine.workspace.erasure import tables
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.erasure.person import Person

REASON = "erased client"


def without_erased(loaded: Loaded, erased: Erased, known: Person | None = None) -> Loaded:
    """The delivery itself gives their names, so those too go from the report and from other clients' rows.

    A part of a large bank may mention them without holding their rows, so it is told who is `known` to be in others.
    """
    if not erased:
        return loaded
    bank, report, lost = loaded.bank, erased.unnamed(loaded.report.model_dump(mode="json")), Counter[str]()
    frames, found = client_tables(bank), erased_in(bank, erased)
    ids, names = (found.ids | known.ids, found.names | known.names) if known else (found.ids, found.names)
    if ids:
        shared = tables.shared_names(names, ids, map(_texts, frames.values()), bank.columns)
        person = Person(ids, names - shared, is_exact=True)
        for name, rows in frames.items():
            kept = rows[~rows["client_id"].isin(ids)].reset_index(drop=True)
            frames[name] = _blanked(kept, person, loaded)
            lost[name] = len(rows) - len(kept)
        report = person.blanked_in(report, is_free=False)
    return replace(loaded, bank=replace(bank, **frames), report=_counted(DataReport.model_validate(report), lost))


def erased_in(bank: Bank, erased: Erased) -> Person:
    """The erased clients who have rows here, with all their names, also those that others share."""
    ids = erased.ids_among(distinct(client_tables(bank).values(), "client_id"))
    return Person(ids, frozenset(tables.names_in(_texts(bank.clients), ids, bank.columns) if ids else ()))


def _texts(rows: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(with_text(rows.select_dtypes(["str", "category"])), preserve_index=False)


def _blanked(rows: pd.DataFrame, person: Person, loaded: Loaded) -> pd.DataFrame:
    """A categorical would keep their values among its categories."""
    texts, _ = tables.without(_texts(rows), person, loaded.bank.columns)
    kinds = {name: "category" if rows[name].dtype == "category" else "str" for name in texts.column_names}
    return rows.assign(**texts.to_pandas().astype(kinds))


def _counted(report: DataReport, lost: Counter[str]) -> DataReport:
    for table in report.tables:
        if count := lost[table.name]:
            table.rows_kept -= count
            table.put_aside(REASON, count)
            table.warn(f"{counted(count, 'row')} of erased clients left out.")
    return report
