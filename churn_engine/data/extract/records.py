"""An extract's other tables as rows of its clients, and what they say in each month."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from churn_engine.data.parsing.text import by_distinct, ids
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.headers import client_header
from churn_engine.data.tables.rows import known_ids, link_clients
from churn_engine.features.timeline import CLIENT, Snapshots, Timeline


@dataclass(frozen=True)
class Book:
    """The clients, each known by a number: their place in `ids`."""

    ids: pd.Series
    id_header: str

    def numbers(self, client_ids: pd.Series) -> np.ndarray:
        """-1 for a stranger."""
        index = pd.Index(self.ids)
        places = by_distinct(client_ids, lambda ids: pd.Series(index.get_indexer(known_ids(ids, self.ids))))
        return np.asarray(places.fillna(-1).to_numpy(np.int32))

    def records(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of known clients, with their numbers."""
        numbered = table.assign(**{CLIENT: self.numbers(table["client_id"])})
        return numbered if (known := numbered[CLIENT] >= 0).all() else numbered[known]

    def claim(self, sheet: Sheet) -> pd.Series:
        """Each row's client. The sheet's other rows are set aside."""
        header = str(client_header(sheet, self.id_header))
        written = ids(sheet, header, "category")
        sheet.set_aside(written.isna(), "no client_id")
        linked = written.dropna().to_frame("client_id")
        linked = link_clients(sheet, linked, self.ids) if len(linked) else linked
        sheet.cells = sheet.cells.loc[linked.index].drop(columns=header)
        sheet.report.rows_kept = len(linked)
        sheet.report.totals["clients"] = linked["client_id"].nunique()
        return pd.Series(self.numbers(linked["client_id"]), linked.index)

    def per_client(self, values: pd.Series, client: pd.Series, how: str) -> pd.Series:
        return values.groupby(client).agg(how).reindex(self.ids.index)


@dataclass(frozen=True)
class Months:
    """Client-months in order, each seen on its last day or, in a month that is not over, on `today`."""

    client: np.ndarray
    month: np.ndarray
    today: pd.Timestamp

    @cached_property
    def days(self) -> np.ndarray:
        ends = (self.month + np.timedelta64(1, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")
        return np.asarray(np.minimum(ends, np.datetime64(self.today, "D")))

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.client, self.days)

    def timeline(self, records: pd.DataFrame, *numbers: str, on: str = "date") -> Timeline:
        """Its windows never reach past a row's own day."""
        return Timeline.of(self.snapshots, records[[CLIENT, on, *numbers]].dropna(subset=on), numbers, on)

    def where(self, kept: np.ndarray) -> "Months":
        return Months(self.client[kept], self.month[kept], self.today)


def month_of(days: pd.Series) -> np.ndarray:
    return np.asarray(days.to_numpy().astype("datetime64[M]"))


def months_between(first: np.ndarray, last: np.ndarray, today: pd.Timestamp) -> Months:
    """Each client's months from `first` to `last`, and none where either is blank."""
    lengths = np.where(last >= first, (last - first).astype(int) + 1, 0)
    client = np.repeat(np.arange(len(first)), lengths)
    steps = np.arange(len(client)) - (lengths.cumsum() - lengths)[client]
    return Months(client, first[client] + steps.astype("timedelta64[M]"), today)
