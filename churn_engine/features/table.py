"""The models' inputs: a row per client, or per client and month."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from churn_engine.schema import Domain, Strict, Unit


class Feature(Strict):
    """How to speak of one model input."""

    title: str  # plain words: "change in savings balance over 3 months"
    domain: Domain
    unit: Unit | None = None
    column: str | None = None  # the export column that it is, or is derived from
    flag: bool = False
    history: bool = False  # derived from dated records, so it would betray a label that has no date


@dataclass(frozen=True)
class Features:
    """`keys` has `client_id` and, with history, `month`; rows are sorted by them and share one index with `values`.

    `values` are float32 with NaN for blanks, or pandas categories whose levels were fixed at training.
    """

    keys: pd.DataFrame
    values: pd.DataFrame
    described: Mapping[str, Feature]

    @property
    def has_months(self) -> bool:
        return "month" in self.keys

    def rows(self, selection: Any) -> Self:
        """The rows under a boolean mask or a list of index labels, which they keep."""
        return type(self)(self.keys.loc[selection], self.values.loc[selection], self.described)

    def only(self, wanted: Callable[[Feature], bool]) -> Self:
        kept = {name: feature for name, feature in self.described.items() if wanted(feature)}
        return type(self)(self.keys, self.values[list(kept)], kept)

    def joined(self, values: pd.DataFrame, described: Mapping[str, Feature]) -> Self:
        return type(self)(self.keys, pd.concat([self.values, values], axis=1), {**self.described, **described})
