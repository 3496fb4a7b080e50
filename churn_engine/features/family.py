"""What every family of history features has in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.features.timeline import Snapshots
from churn_engine.schema import Domain, Unit

WINDOWS = (30, 90, 180, 365)  # days


@dataclass(frozen=True)
class Derived:
    """One feature's values for a partition. With `levels`, they are positions among those, or -1."""

    name: str
    title: str
    values: np.ndarray
    unit: Unit | None = None
    domain: Domain = "behavioral"
    column: str | None = None
    levels: tuple[str, ...] | None = None


Family = Iterator[Derived]


@dataclass(frozen=True)
class Partition:
    """Some clients' snapshots and their records, by table name."""

    snapshots: Snapshots
    tables: Mapping[str, pd.DataFrame]


def by_frequency(values: pd.Series) -> pd.Series:
    """How often each value occurs, by its text: the commonest first, and equals in alphabetical order."""
    counts = values.value_counts()
    counts.index = counts.index.astype("str")
    return counts[counts > 0].sort_index().sort_values(ascending=False, kind="stable")


def most_used(values: pd.Series, limit: int) -> tuple[str, ...]:
    """The commonest values, in alphabetical order."""
    return tuple(sorted(by_frequency(values).index[:limit]))


def positions(values: pd.Series, levels: tuple[str, ...] | pd.Index) -> np.ndarray:
    """Each value's position among the levels, and -1 for a blank or any other."""
    codes, distinct = pd.factorize(values)
    return np.asarray(np.append(pd.Index(levels, dtype="str").get_indexer(distinct.astype("str")), -1)[codes])


def words(name: str) -> str:
    return {"gic": "GICs", "other": "other products"}.get(name, name.replace("_", " "))


def as_float32(values: np.ndarray) -> np.ndarray:
    """XGBoost refuses infinities, so a value beyond float32 is held at its limit."""
    limit = np.finfo(np.float32).max
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    return np.asarray(narrow.clip(-limit, limit, out=narrow))
