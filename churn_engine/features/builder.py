"""From a bank's tables to the models' inputs."""

from pathlib import Path
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.tables.dating import AS_OF
from churn_engine.errors import UserError
from churn_engine.features.history import History
from churn_engine.features.profile import OwnInput
from churn_engine.features.rows import client_rows, has_snapshots, refuse_stray_dates, snapshot_dates
from churn_engine.features.table import Features
from churn_engine.schema import Strict
from churn_engine.settings import Settings

FILE_NAME = "features.json"


class FeatureBuilder(Strict):
    """Fixes the features' names, order and category levels at training, so that later data gives the same columns."""

    inputs: tuple[OwnInput, ...]
    history: History | None

    @classmethod
    def fit(cls, bank: Bank, settings: Settings) -> Self:
        refuse_stray_dates(bank)
        columns = sorted(bank.with_role("input"), key=lambda column: column.name)
        today = _today(bank, bank.clients)
        return cls(
            inputs=tuple(OwnInput.fit(column, bank.clients[column.name], today) for column in columns),
            history=History.fit(bank, settings) if has_snapshots(bank) else None,
        )

    def transform(self, bank: Bank, rows: pd.DataFrame | None = None) -> Features:
        """One row for each of `client_rows(bank)`, or for `rows`, which are some of those, in order."""
        rows = client_rows(bank) if rows is None else rows
        keys = rows[["client_id", "month"] if has_snapshots(bank) else ["client_id"]]
        dates = snapshot_dates(keys["month"], bank) if has_snapshots(bank) else None
        today = _today(bank, rows)
        values = {source.column.name: source.encode(rows, today) for source in self.inputs}
        described = {source.column.name: source.feature for source in self.inputs}
        features = Features(keys, pd.DataFrame(values, index=rows.index, copy=False), described)
        if self.history is None:
            return features
        self.history.check(bank)
        if dates is None:
            raise UserError("The models were trained on a row per client and month. Add the month column.")
        return features.joined(*self.history.build(bank, keys["client_id"], dates))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE_NAME).write_text(self.model_dump_json(indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / FILE_NAME).read_bytes())


def _today(bank: Bank, rows: pd.DataFrame) -> pd.Series | None:
    """A table without months holds one value per client, which must not vary with the snapshot."""
    return snapshot_dates(rows["month"], bank) if bank.has_months else rows.get(AS_OF)
