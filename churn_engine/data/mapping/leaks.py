"""Columns that give the label away: a model that reads one looks perfect and predicts nothing."""

import numpy as np
import pandas as pd

from churn_engine.data.mapping.labels import WORDS, label_rank
from churn_engine.data.vocabulary import is_only, mentions

LEAK_AUC = 0.97
SUSPECT_AUC = 0.9
FEWEST_PER_CLASS = 10
ROWS_PER_GROUP = 20
BANDS = 32
SAMPLE_ROWS = 50_000


def outcome_rows(keys: pd.DataFrame, left: pd.Series) -> pd.Series:
    """The outcome that no input should know, on an evenly spaced sample of the sorted rows.

    With months it is whether the client leaves later: the month of leaving itself is never predicted from.
    """
    if "month" in keys:
        left = left.groupby(keys["client_id"]).transform("max")[left != 1]
    known = left.dropna().astype(bool)
    return known.iloc[:: len(known) // SAMPLE_ROWS + 1]


def leak_by_name(header: str, values: pd.Series) -> str | None:
    if mentions(header, WORDS["earlier"]):
        return None
    aftermath = mentions(header, WORDS["left"]) and is_only(
        header, WORDS["aftermath"], [*WORDS["left"], *WORDS["fillers"], "for", "of"]
    )
    if aftermath or mentions(header, WORDS["churn"]) or label_rank(header, values) > 1:
        return "it describes the leaving itself"
    return None


def leak_by_blanks(values: pd.Series, left: np.ndarray) -> str | None:
    blank = values.isna().to_numpy()
    for rows, state in ((~blank, "filled"), (blank, "blank")):
        enough = (rows & left).sum() >= max(FEWEST_PER_CLASS, left.sum() / 4) and not rows.all()
        if enough and left[rows].mean() >= 0.99 > 2 * left[~rows].mean():
            return f"it is {state} only for clients who left"
    return None


def separation(values: pd.Series, left: np.ndarray) -> float:
    """The ROC-AUC of this column alone: by its order, or by the churn rates of its values or bands."""
    if min(left.sum(), (~left).sum()) < FEWEST_PER_CLASS:
        return 0.5
    group = pd.factorize(values, sort=True)[0] + 1  # blanks come first
    rows, leavers, by_order = np.bincount(group), np.bincount(group, left), 0.5
    if values.dtype.kind in "ifM":
        by_order = _auc(np.arange(len(rows)), rows, leavers)
        if len(rows) > BANDS + 1:
            band = 1 + (rows.cumsum() - rows // 2) * min(BANDS, len(left) // ROWS_PER_GROUP) // (len(left) + 1)
            band[0] = 0
            rows, leavers = np.bincount(band, rows).astype(int), np.bincount(band, leavers)
    # Small groups would fit any label by chance, so they are given the overall rate.
    rates = np.where(rows >= FEWEST_PER_CLASS, leavers / np.maximum(rows, 1), left.mean())
    return max(by_order, 1 - by_order, _auc(np.unique(rates, return_inverse=True)[1], rows, leavers))


def _auc(ranks: np.ndarray, rows: np.ndarray, leavers: np.ndarray) -> float:
    """The chance that a leaver's group ranks above a stayer's, where a tie counts half."""
    leavers, stayers = np.bincount(ranks, leavers), np.bincount(ranks, rows - leavers)
    return float((leavers * (stayers.cumsum() - stayers / 2)).sum() / (leavers.sum() * stayers.sum()))
