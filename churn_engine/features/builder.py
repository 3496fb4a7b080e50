"""From a bank's tables to the models' inputs."""

from pathlib import Path
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.features.profile import OwnInput
from churn_engine.features.rows import client_rows
from churn_engine.features.table import Features
from churn_engine.schema import Strict
from churn_engine.settings import Settings

FILE_NAME = "features.json"


class FeatureBuilder(Strict):
    """Fixes the features' names, order and category levels at training, so that later data gives the same columns."""

    inputs: tuple[OwnInput, ...]

    @classmethod
    def fit(cls, bank: Bank, settings: Settings) -> Self:
        columns = sorted(bank.with_role("input"), key=lambda column: column.name)
        return cls(inputs=tuple(OwnInput.fit(column, bank.clients[column.name]) for column in columns))

    def transform(self, bank: Bank) -> Features:
        """One row for each of `client_rows(bank)`."""
        rows = client_rows(bank)
        values = pd.DataFrame({own.column.name: own.encode(rows, None) for own in self.inputs}, index=rows.index)
        described = {own.column.name: own.feature for own in self.inputs}
        return Features(rows.filter(["client_id", "month"]), values, described)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE_NAME).write_text(self.model_dump_json(indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / FILE_NAME).read_bytes())
