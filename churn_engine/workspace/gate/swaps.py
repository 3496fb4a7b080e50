"""Columns that have changed places, as when an export's headers are out of step with its values."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

import numpy as np

from churn_engine.workspace.gate.columns import FEWEST_ROWS, MANY_ROWS, MOST, ColumnChange, agreement

# Kolmogorov and Smirnov's statistic, scaled by the samples' sizes: chance passes these 1 time in 1,000 and in 100.
UNLIKE, ALIKE = 1.95, 1.63
CHANGED = 0.5  # a column that agrees less with its own past may hold another's values


def swapped(changes: Mapping[str, ColumnChange]) -> Iterator[tuple[str, str]]:
    """Each of two columns must be unlike its own past and like the other's, which "last month's balance" is not."""
    enough = {name: change for name, change in changes.items() if min(len(change.old), len(change.new)) >= MANY_ROWS}
    paired = {name: change for name, change in enough.items() if len(change.pairs) >= MANY_ROWS}
    numbers = {
        name: change for name, change in enough.items() if _is_number(change) and change.old.nunique() >= FEWEST_ROWS
    }
    changed = {n: change for n, change in paired.items() if _sameness(change, change) < CHANGED}
    unlike = {n: change for n, change in numbers.items() if _distance(change, change) > UNLIKE}
    yield from _pairs(changed, _has_values_of)
    yield from _pairs(unlike, _has_spread_of)


def _pairs(
    suspects: Mapping[str, ColumnChange], holds: Callable[[ColumnChange, ColumnChange], bool]
) -> Iterator[tuple[str, str]]:
    for (name, one), (other_name, other) in combinations(suspects.items(), 2):
        if holds(one, other) and holds(other, one):
            yield name, f"and {other_name!r} seem to have changed places: each holds what the other held before"


def _is_number(change: ColumnChange) -> bool:
    return bool(change.old.dtype.kind == "f")


def _sameness(delivered: ColumnChange, known: ColumnChange) -> float:
    new, old = delivered.new.align(known.old, join="inner")
    if _is_number(delivered) and _is_number(known):
        return agreement(old, new) if min(old.nunique(), new.nunique()) > 1 else 0.0
    return agreement(old.astype("str"), new.astype("str"))


def _has_values_of(delivered: ColumnChange, known: ColumnChange) -> bool:
    return _sameness(delivered, known) >= MOST


def _has_spread_of(delivered: ColumnChange, known: ColumnChange) -> bool:
    return _distance(delivered, known) < min(ALIKE, _distance(delivered, delivered) / 2)


def _distance(delivered: ColumnChange, known: ColumnChange) -> float:
    new, old = np.sort(delivered.new), np.sort(known.old)
    values = np.concatenate([new, old])
    gap = np.abs(new.searchsorted(values, "right") / len(new) - old.searchsorted(values, "right") / len(old)).max()
    return float(gap * np.sqrt(len(new) * len(old) / len(values)))
