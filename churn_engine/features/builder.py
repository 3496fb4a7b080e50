"""From a bank's tables to the models' inputs."""

from datetime import datetime
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.tables.dating import AS_OF, LEEWAY, looks_ahead, looks_back
from churn_engine.errors import UserError
from churn_engine.features.family import as_float32, positions
from churn_engine.features.history import History
from churn_engine.features.rows import client_rows, has_snapshots, refuse_stray_dates, snapshot_dates
from churn_engine.features.table import Feature, Features
from churn_engine.schema import Column, JsonFile, Strict
from churn_engine.settings import Settings

AHEAD_SHARE = 0.1


class OwnInput(Strict):
    """One input column, with what training fixed about it."""

    column: Column
    levels: tuple[str, ...] = ()
    latest: datetime | None = None  # the day that a date counts from in rows that do not say
    counts: Literal["since", "until"] | None = None  # None in runs from before dates were told apart

    @classmethod
    def fit(cls, column: Column, values: pd.Series, today: pd.Series | None) -> Self:
        if column.kind in ("category", "text"):
            return cls(column=column, levels=tuple(sorted(map(str, values.drop_duplicates().dropna()))))
        if column.kind == "date" and values.notna().any():
            is_ahead = looks_ahead(column.name) or (
                today is not None and (values > today + LEEWAY).mean() > AHEAD_SHARE
            )
            return cls(
                column=column,
                latest=values.max(),
                counts="until" if is_ahead and not looks_back(column.name) else "since",
            )
        return cls(column=column)

    @property
    def feature(self) -> Feature:
        column, is_date = self.column, self.column.kind == "date"
        return Feature(
            title=f"days {self.counts or 'since'} {column.title}" if is_date else column.title,
            domain=column.domain or "behavioral",
            unit="days" if is_date else column.unit,
            column=column.name,
            flag=column.kind == "flag",
        )

    def encode(self, rows: pd.DataFrame, today: pd.Series | None) -> pd.Series:
        """A date becomes the days between it and the row's own `today`."""
        values = rows[self.column.name]
        match self.column.kind:
            case "category" | "text":
                codes = positions(values, self.levels)
                return pd.Series(pd.Categorical.from_codes(codes, pd.Index(self.levels, dtype="str")), rows.index)
            case "flag":
                values = flag_values(values, self.column)
            case "date":
                values = self._days((pd.Timestamp(self.latest) if today is None else today) - pd.to_datetime(values))
        return pd.Series(as_float32(values.to_numpy(float, na_value=np.nan)), rows.index)

    def _days(self, ago: pd.Series) -> pd.Series:
        if self.counts == "since":  # what has yet to happen is an error
            return ago.dt.days.clip(lower=0).where(ago >= -LEEWAY)
        return -ago.dt.days if self.counts else ago.dt.days


class FeatureBuilder(JsonFile):
    """Fixes the features' names, order and category levels at training, so that later data gives the same columns."""

    name: ClassVar[str] = "features"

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


def _today(bank: Bank, rows: pd.DataFrame) -> pd.Series | None:
    """A table without months holds one value per client, which must not vary with the snapshot."""
    return snapshot_dates(rows["month"], bank) if bank.has_months else rows.get(AS_OF)
