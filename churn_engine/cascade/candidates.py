"""A row for each client and each product or institution that their money might take, with the history between them."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
import pandas as pd

Target = Literal["product", "destination"]

# The features that describe one class, by the start of their names.
HISTORY: dict[Target, tuple[str, ...]] = {
    "product": (
        "outflow_amount_90d_from:",
        "outflow_amount_365d_from:",
        "outflow_count_365d_from:",
        "balance_in:",
        "outflow_days_since_from:",
    ),
    "destination": (
        "outflow_amount_90d_to:",
        "outflow_amount_365d_to:",
        "outflow_count_365d_to:",
        "inflow_count_365d_from:",
        "outflow_days_since_to:",
    ),
}
CONTEXT = ["outflow_count_90d", "outflow_count_365d", "outflow_days_since"]
NONE = ""


def habit_columns(target: Target) -> list[str]:
    return [f"top_{target}_90d", f"top_{target}_365d", f"last_{target}"]


def candidate_columns(target: Target, common: Iterable[str]) -> list[str]:
    """The features that `candidate_values` reads."""
    return [*(prefix + name for name in common for prefix in HISTORY[target]), *habit_columns(target), *CONTEXT]


def habits(values: pd.DataFrame, target: Target) -> np.ndarray:
    """Each client's main class of the last 90 days and of the last year, and their last one."""
    return np.asarray(values.reindex(columns=habit_columns(target)).astype(object).fillna(NONE))


def habitual(values: pd.DataFrame, target: Target) -> np.ndarray:
    """The first of a client's `habits` that is known."""
    known = habits(values, target)
    return np.asarray(known[np.arange(len(known)), (known != NONE).argmax(axis=1)])


def candidate_names(values: pd.DataFrame, target: Target, common: list[str]) -> np.ndarray:
    """Clients x slots: the common classes, then the client's own rare ones, so a long tail costs three slots."""
    names = np.hstack([np.tile(np.array(common, dtype=object), (len(values), 1)), habits(values, target)])
    for slot in range(len(common), names.shape[1]):
        names[(names[:, :slot] == names[:, [slot]]).any(axis=1), slot] = NONE
    return names


def candidate_values(values: pd.DataFrame, target: Target, shares: dict[str, float], names: np.ndarray) -> pd.DataFrame:
    """A row for each named slot, client by client."""
    named = names != NONE
    rows = {
        name: np.broadcast_to(column, names.shape)[named].astype(float if name == "share" else np.float32)
        for name, column in _by_slot(values, target, shares, names)
    }
    return pd.DataFrame(rows, copy=False)


def _by_slot(
    values: pd.DataFrame, target: Target, shares: dict[str, float], names: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    own_slots = ((0, 0), (0, names.shape[1] - len(shares)))
    yield "share", np.pad(np.array([list(shares.values())]), own_slots)
    for prefix in HISTORY[target]:
        history = values.reindex(columns=[prefix + name for name in shares]).to_numpy(float)
        padded = np.pad(history, own_slots, constant_values=np.nan)
        yield prefix, padded
        yield f"{prefix}share", padded / np.maximum(np.nansum(history, axis=1, keepdims=True), 1e-9)
    for name, habit in zip(habit_columns(target), habits(values, target).T, strict=True):
        yield name, names == habit[:, None]
    for name in CONTEXT:
        yield name, values[[name]].to_numpy(float)
