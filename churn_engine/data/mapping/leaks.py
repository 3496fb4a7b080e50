"""Columns that give the label away: a model that reads one looks perfect and predicts nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.data.mapping.labels import WORDS, label_rank
from churn_engine.data.parsing.text import by_distinct, truth
from churn_engine.data.report import examples
from churn_engine.data.vocabulary import fold, is_only, lists, mentions

LEAK_AUC = 0.9
FEWEST_PER_CLASS = 10
ROWS_PER_GROUP = 20
BANDS = 32
SAMPLE_ROWS = 50_000
FEWEST_EXPECTED = 15
NEARLY_NOTHING = 0.001  # of the usual figure: what is left in a closed account
# In a column that closing resets, leavers hold something at most this often, relative to stayers. Honest inputs come
# close: few leave a two-year contract (0.08 in the Telco table), or soon after a purchase (0.19 in CDNOW).
ANY_COLUMN, LIKELY_COLUMN, HOLDING = 0.01, 0.05, 0.2
RARE = 0.1
# Where closing resets only some, the odds of having left jump by this much between holding little and holding nothing.
HOLDING_CLIFF, ANY_CLIFF = 4, 20
SOME_LEAVERS = 0.25


@dataclass(frozen=True)
class Outcome:
    """What no input should know, on an evenly spaced sample of the sorted rows."""

    rows: pd.Index
    left: np.ndarray
    leavers: int  # clients, who may each have several rows
    is_dated: bool

    @classmethod
    def of(cls, keys: pd.DataFrame, left: pd.Series) -> Self:
        """With months it is whether the client leaves later: the month of leaving itself is never predicted from."""
        if "month" in keys:
            left = left.groupby(keys["client_id"]).transform("max")[left != 1]
        known = left.dropna().astype(bool)
        known = known.iloc[:: len(known) // SAMPLE_ROWS + 1]
        return cls(known.index, known.to_numpy(), keys["client_id"][known.index[known]].nunique(), "month" in keys)


def find_leak(header: str, values: pd.Series, outcome: Outcome) -> str | None:
    """How this column gives the label away, if it does."""
    sample, left = values.take(outcome.rows), outcome.left
    reason = leak_by_name(header, values)
    if reason or min(left.sum(), (~left).sum()) < FEWEST_PER_CLASS:
        return reason
    if (
        reason := _only_for_leavers(sample, left)
        or _reset(header, sample, outcome)
        or _partly_reset(header, sample, outcome)
        or _stopped(header, sample, outcome)
    ):
        return reason
    auc = separation(sample, left)
    return f"alone it tells leavers from stayers with a ROC-AUC of {auc:.3f}" if auc >= LEAK_AUC else None


def leak_by_name(header: str, values: pd.Series) -> str | None:
    if mentions(header, WORDS["earlier"]):
        return None
    aftermath = mentions(header, WORDS["left"]) and is_only(
        header, WORDS["aftermath"], [*WORDS["left"], *WORDS["fillers"], "for", "of"]
    )
    if aftermath or mentions(header, WORDS["churn"]) or label_rank(header, values) > 1:
        return "it describes the leaving itself"
    return None


def _only_for_leavers(values: pd.Series, left: np.ndarray) -> str | None:
    blank = values.isna().to_numpy()
    for rows, state in ((~blank, "filled"), (blank, "blank"), (_is_void(values, left), "zero or empty")):
        enough = (rows & left).sum() >= max(FEWEST_PER_CLASS, left.sum() / 10) and not rows.all()
        if enough and left[rows].mean() >= 0.99 > 2 * left[~rows].mean():
            return f"it is {state} only for clients who left"
    return None


def _reset(header: str, values: pd.Series, outcome: Outcome) -> str | None:
    """Nearly every leaver has nothing here, or one same value, though many stayers have something else."""
    left, names, distinct = outcome.left, lists("columns"), values.nunique()
    is_quantity = values.dtype.kind in "ifM" and distinct > 2
    ratio = LIKELY_COLUMN if is_quantity or mentions(header, names["reset"]) else ANY_COLUMN
    ratio = HOLDING if is_quantity and mentions(header, names["holdings"]) else ratio
    states = {"zero or empty": (_is_void(values, left), ratio)}
    if not mentions(header, names["binding"]) and len(usual := values[left].mode()):
        same = values.eq(usual.iloc[0]).to_numpy(bool, na_value=False)
        states[examples(usual[:1])] = same, ratio if distinct > BANDS else ANY_COLUMN
    for state, (rows, most) in states.items():
        if _leavers_lack(~rows, outcome, most):
            return _reset_words(state, rows, left)
    return None


def _partly_reset(header: str, values: pd.Series, outcome: Outcome) -> str | None:
    """Honest risk climbs as a quantity nears nothing. A reset makes a cliff there, and leaves the low values ordinary.

    With months the rows are from before the closing, where an emptied account is a true warning.
    """
    left, is_quantity = outcome.left, values.dtype.kind in "if" and values.nunique() > BANDS
    void = _is_void(values, left) if is_quantity else values.isna().to_numpy()
    if outcome.is_dated or void.all() or (void & left).sum() < max(FEWEST_EXPECTED, SOME_LEAVERS * left.sum()):
        return None
    near = ~void
    if is_quantity and values.notna()[void].mean() > 0.5:
        size = np.abs(values.to_numpy(float, na_value=0.0))
        near &= size <= np.median(size[near])
    void_odds, near_odds = (((rows & left).sum() + 1) / ((rows & ~left).sum() + 1) for rows in (void, near))
    cliff = HOLDING_CLIFF if is_quantity and mentions(header, lists("columns")["holdings"]) else ANY_CLIFF
    if void_odds < cliff * near_odds or mentions(header, lists("columns")["binding"]):
        return None
    return _reset_words("zero or empty", void, left)


def _reset_words(state: str, rows: np.ndarray, left: np.ndarray) -> str:
    shares = f"{rows[left].mean():.0%} of the clients who left and {rows[~left].mean():.0%} of the others"
    return f"it is {state} for {shares}, as when closing an account resets it"


def _stopped(header: str, values: pd.Series, outcome: Outcome) -> str | None:
    """Hardly a leaver was seen as lately as the more recent half of the stayers."""
    if values.dtype.kind not in "ifM" or not mentions(header, lists("columns")["recency"]):
        return None
    usual = values[~outcome.left].median()
    recent = values >= usual if values.dtype.kind == "M" else values <= usual
    counts_time = values.dtype.kind == "M" or mentions(header, ["since", "recency", "idle", "inactive", "inactivity"])
    if counts_time and _leavers_lack(recent.to_numpy(bool, na_value=False), outcome, LIKELY_COLUMN):
        return "it is recent for hardly any client who left, as when closing an account stops it"
    return None


def _leavers_lack(sign: np.ndarray, outcome: Outcome, ratio: float) -> bool:
    usual = sign[~outcome.left].mean()
    most = usual * (ratio if usual >= RARE else ANY_COLUMN)
    return bool(usual * outcome.leavers >= FEWEST_EXPECTED and sign[outcome.left].mean() <= most)


def _is_void(values: pd.Series, left: np.ndarray) -> np.ndarray:
    """Blank, nothing or nearly so, no, or a word such as "closed"."""
    if values.dtype.kind == "M":
        return np.asarray(values.isna())
    if values.dtype.kind in "ifb":
        size = np.abs(values.to_numpy(float, na_value=0.0))
        held = size[~left & (size > 0)]
        return np.asarray(size <= NEARLY_NOTHING * (np.median(held) if len(held) else 0))
    means_no = by_distinct(
        values, lambda text: text.map(lambda v: truth(v) is False or fold(v) in lists("values")["void"])
    )
    return np.asarray(means_no.isna() | means_no.eq(True))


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
