"""A row for each client and each product or institution that their money might take, with the history between them."""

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
    own_slots = ((0, 0), (0, names.shape[1] - len(shares)))
    columns = {"share": np.pad(np.array([list(shares.values())]), own_slots)}
    for prefix in HISTORY[target]:
        history = values.reindex(columns=[prefix + name for name in shares]).to_numpy(float)
        columns[prefix] = np.pad(history, own_slots, constant_values=np.nan)
        columns[f"{prefix}share"] = columns[prefix] / np.maximum(np.nansum(history, axis=1, keepdims=True), 1e-9)
    for name, habit in zip(habit_columns(target), habits(values, target).T, strict=True):
        columns[name] = names == habit[:, None]
    columns |= {name: values[[name]].to_numpy(float) for name in CONTEXT}
    named = names != NONE
    whole = {name: np.broadcast_to(column, names.shape) for name, column in columns.items()}
    rows = {name: column[named].astype(float if name == "share" else np.float32) for name, column in whole.items()}
    return pd.DataFrame(rows, copy=False)
