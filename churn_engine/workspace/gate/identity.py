"""Whether the rows of a table without months can be told from, and matched to, those that the run has."""

from collections.abc import Iterator

import pandas as pd

from churn_engine.data.bank import by_value
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.tables.linking import loose_ids
from churn_engine.workspace.gate.columns import MANY_ROWS
from churn_engine.workspace.gate.values import Comparison
from churn_engine.workspace.run import Run


def has_lasting_ids(run: Run) -> bool:
    columns = run.manifest.settings.columns
    return not columns or any(c.role == "id" and not is_row_number_name(name) for name, c in columns.items())


def unmatched_rows(run: Run, comparison: Comparison, delivered_count: int) -> Iterator[str]:
    known, delivered = (bank.clients for bank in (comparison.known, comparison.delivered))
    inputs = [column.name for column in comparison.known.with_role("input")]
    if comparison.known.has_months or not inputs:
        return
    old, new = (_contents(rows, inputs) for rows in (known, delivered))
    is_known = new.index.isin(old.index)
    is_another_book = (~is_known).mean() * delivered_count >= run.manifest.client_count / 2
    if has_lasting_ids(run):
        unlisted = old[~old.index.isin(new.index) & ~old.duplicated(keep=False)]
        copies, sampled = new[~is_known].isin(unlisted), min(len(old) / run.manifest.client_count, 1)
        if is_another_book and copies.sum() >= max(MANY_ROWS, sampled * len(copies) / 2):
            yield "Most rows under new ids are those of known clients, who would be in the book twice."
    elif is_another_book or (old.reindex(new.index[is_known]) != new[is_known]).any():
        yield "The table has no client id, so its rows cannot be matched to those of the clients in the book."


def _contents(rows: pd.DataFrame, inputs: list[str]) -> pd.Series:
    hashes = pd.util.hash_pandas_object(by_value(rows[inputs]), index=False).set_axis(loose_ids(rows["client_id"]))
    return hashes[~hashes.index.duplicated()]
