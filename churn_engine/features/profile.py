"""The clients table's own columns as model inputs."""

from datetime import datetime
from typing import Literal, Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import flag_values
from churn_engine.data.tables.dating import LEEWAY, looks_ahead, looks_back
from churn_engine.features.family import positions
from churn_engine.features.table import Feature
from churn_engine.schema import Column, Strict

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


def as_float32(values: np.ndarray) -> np.ndarray:
    """XGBoost refuses infinities, so a value beyond float32 is held at its limit."""
    limit = np.finfo(np.float32).max
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    return np.asarray(narrow.clip(-limit, limit, out=narrow))
