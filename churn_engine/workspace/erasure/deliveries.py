"""Keeping erased clients out of whatever is read later."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from churn_engine.data.bank import with_text
from churn_engine.data.load import Loaded
from churn_engine.data.report import DataReport
from churn_engine.partitions import client_tables
from churn_engine.wording import counted
from churn_engine.workspace.erasure import tables
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.erasure.person import Person

REASON = "erased client"


def without_erased(loaded: Loaded, erased: Erased, *, is_sample: bool = False) -> Loaded:
    """The delivery itself gives their names, so those too go from the report and from other clients' rows.

    A sample keeps those rows as they are, since it is not stored and is compared with the files.
    """
    if not erased:
        return loaded
    bank, report, lost = loaded.bank, erased.unnamed(loaded.report.model_dump(mode="json")), Counter[str]()
    frames = client_tables(bank)
    if ids := erased.ids_among({own for rows in frames.values() for own in rows["client_id"].dropna().unique()}):
        person = _with_names(ids, loaded)
        for name, rows in frames.items():
            kept = rows[~rows["client_id"].isin(person.ids)].reset_index(drop=True)
            frames[name] = _blanked(kept, Person(frozenset()) if is_sample else person, loaded)
            lost[name] = len(rows) - len(kept)
        report = person.blanked_in(report, is_free=False)
    return replace(loaded, bank=replace(bank, **frames), report=_counted(DataReport.model_validate(report), lost))


def _with_names(ids: frozenset[str], loaded: Loaded) -> Person:
    bank = loaded.bank
    names = tables.names_in(_texts(bank.clients), ids, bank.columns)
    shared = tables.shared_names(names, ids, map(_texts, client_tables(bank).values()), bank.columns)
    return Person(ids, frozenset(names - shared), is_exact=True)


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
