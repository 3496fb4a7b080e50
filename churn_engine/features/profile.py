"""The clients table's own columns as model inputs."""

from datetime import datetime
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import flag_values
from churn_engine.features.family import positions
from churn_engine.features.table import Feature
from churn_engine.schema import Column, Strict


class OwnInput(Strict):
    """One input column, with what training fixed about it."""

    column: Column
    levels: tuple[str, ...] = ()
    latest: datetime | None = None

    @classmethod
    def fit(cls, column: Column, values: pd.Series) -> Self:
        if column.kind in ("category", "text"):
            return cls(column=column, levels=tuple(sorted(map(str, values.drop_duplicates().dropna()))))
        if column.kind == "date" and values.notna().any():
            return cls(column=column, latest=values.max())
        return cls(column=column)

    @property
    def feature(self) -> Feature:
        column, is_date = self.column, self.column.kind == "date"
        return Feature(
            title=f"days since {column.title}" if is_date else column.title,
            domain=column.domain or "behavioral",
            unit="days" if is_date else column.unit,
            column=column.name,
            flag=column.kind == "flag",
        )

    def encode(self, rows: pd.DataFrame, snapshots: pd.Series | None) -> pd.Series:
        """A date counts back from the row's snapshot or, without months, from the latest date seen in training."""
        values = rows[self.column.name]
        match self.column.kind:
            case "category" | "text":
                codes = positions(values, self.levels)
                return pd.Series(pd.Categorical.from_codes(codes, pd.Index(self.levels, dtype="str")), rows.index)
            case "flag":
                values = flag_values(values, self.column)
            case "date":
                today = pd.Timestamp(self.latest) if snapshots is None else snapshots
                values = (today - pd.to_datetime(values)).dt.days
        return pd.Series(as_float32(values.to_numpy(float, na_value=np.nan)), rows.index)


def as_float32(values: np.ndarray) -> np.ndarray:
    """XGBoost refuses infinities, so a value beyond float32 is held at its limit."""
    limit = np.finfo(np.float32).max
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    return np.asarray(narrow.clip(-limit, limit, out=narrow))
