"""The next extract of a bank whose history was derived. It may hold all records again, or only the new month's."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from churn_engine.data.bank import Bank, with_text
from churn_engine.data.extract.history import LABEL
from churn_engine.data.merge import restated
from churn_engine.data.tables.dating import WEEKEND
from churn_engine.data.tables.rows import known_ids

KEYS = ["client_id", "month"]


@dataclass(frozen=True)
class Past:
    """`table` reads one of the run's tables. With `whole`, clients whom the delivery does not name count too."""

    table: Callable[[str], pd.DataFrame | None]
    as_of: pd.Timestamp | None
    whole: bool

    def with_records(self, delivered: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """Silence, and a salary that stops, show only beside the earlier records."""
        tables = dict(delivered)
        for name in delivered.keys() & {"transactions", "activity"}:
            if (old := self.table(name)) is not None and len(new := with_text(delivered[name])):
                new = new.assign(client_id=known_ids(new["client_id"], old["client_id"]).fillna(new["client_id"]))
                old = old[old["date"] <= new["date"].max()]
                old = old if self.whole else old[known_ids(old["client_id"], new["client_id"]).notna()]
                tables[name] = pd.concat([old[~restated(old, new)], new], ignore_index=True)
        return tables

    def with_topics(self, bank: Bank) -> Bank:
        """Only a build finds topics, so a run without complaints takes none."""
        if bank.complaints is None:
            return bank
        from churn_engine.data.topics import with_known_topics  # scikit-learn is slow to import

        if (known := self.table("complaints")) is None:
            logging.getLogger(__name__).warning(
                "The run was built without complaints, which only a new build will read."
            )
        return replace(bank, complaints=None if known is None else with_known_topics(bank.complaints, known))

    def with_months(self, clients: pd.DataFrame) -> pd.DataFrame:
        """Months that were over keep what was known then, but for who left. Today's values would be their future."""
        if (old := self.table("clients")) is None or self.as_of is None:
            return clients
        keys = clients[KEYS].assign(client_id=known_ids(clients["client_id"], old["client_id"]))
        known = keys.merge(old, how="left", on=KEYS, indicator="_row").set_axis(clients.index)
        is_past = (known["_row"] == "both") & (clients["month"] < clients["month"].max())
        is_over = clients["month"] + pd.offsets.MonthEnd(0) - WEEKEND <= self.as_of
        ids = [name for name in clients if clients[name].equals(clients["client_id"])]
        columns = {}
        for name in clients.columns.drop([*ids, "month", LABEL]):
            kept = is_past & (is_over | clients[name].isna())  # of a month that was not over, the last that was known
            columns[name] = pd.concat([known[name][kept], clients[name][~kept]]).sort_index()
        return clients.assign(
            **{
                name: values if values.hasnans else values.astype(clients[name].dtype)
                for name, values in columns.items()
            }
        )


NO_PAST = Past(lambda name: None, None, whole=False)
