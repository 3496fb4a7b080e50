"""Sorting rows that are nearly in order already."""

from collections.abc import Callable, Sequence

import numpy as np


def order_by(keys: np.ndarray, tie_breakers: Callable[[np.ndarray], Sequence[np.ndarray]]) -> np.ndarray:
    """The order of the keys. `tie_breakers` gives further keys for these rows, and is spared those with no tie."""
    order = np.argsort(keys, kind="stable")
    repeats = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
    rows = order[tied]
    order[tied] = rows[np.lexsort([*reversed(tie_breakers(rows)), keys[rows]])]
    return order
