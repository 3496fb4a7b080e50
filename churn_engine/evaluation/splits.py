"""Which rows a model may learn from, and which it is judged on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from churn_engine.data.bank import flag_values
from churn_engine.data.tables.dating import WEEKEND
from churn_engine.errors import Unsupported
from churn_engine.schema import SILENCE_NOTE
from churn_engine.stage import Inputs

N_FOLDS = 5
NO_FOLD = -1
HELD_OUT_MONTH_SHARE = 0.25
BATCH_ROWS = 10_000


def id_draws(client_ids: pd.Series, seed: int, purpose: str) -> NDArray[np.float64]:
    """A number in [0, 1) that depends on the id, the seed and the purpose alone, so never on the order of rows."""
    codes, ids = pd.factorize(client_ids)
    salted = np.array([f"{purpose}:{seed}:{client_id}" for client_id in ids.tolist()], dtype=object)
    hashes = pd.util.hash_array(salted, categorize=False)
    return np.asarray((hashes[codes] >> np.uint64(11)) / 2.0**53)


def hash_folds(client_ids: pd.Series, n_folds: int, seed: int) -> NDArray[np.int64]:
    """Each row's fold. All of a client's months share one."""
    return (id_draws(client_ids, seed, "fold") * n_folds).astype(np.int64)


def known_clients(client_ids: pd.Series, seed: int) -> NDArray[np.float64]:
    """A hash of each client, by which a stored model knows whom it was trained with."""
    return np.unique(id_draws(client_ids, seed, "known"))


def scoring_folds(
    client_ids: pd.Series, known: NDArray[np.float64], seed: int, folds: ArrayLike | None = None
) -> NDArray[np.int64]:
    """A known client's own fold, and `NO_FOLD` for a new one. `folds`, if given, are those of `known`."""
    draws = id_draws(client_ids, seed, "known")
    places = known.searchsorted(draws)
    fold_of = hash_folds(client_ids, N_FOLDS, seed) if folds is None else np.take(folds, places, mode="clip")
    return np.where(known.searchsorted(draws, side="right") > places, fold_of, NO_FOLD)


def fold_shares(folds: NDArray[np.int64], n_folds: int) -> Iterator[tuple[int, NDArray[np.int64], NDArray[np.float64]]]:
    """Each fold's model that scores any rows, those rows, and its share in each: all, or for `NO_FOLD` an equal one."""
    if ((folds < NO_FOLD) | (folds >= n_folds)).any():
        raise ValueError(f"The model has folds 0 to {n_folds - 1}. Give {NO_FOLD} for a row that is in none.")
    for number in range(n_folds):
        if len(rows := np.flatnonzero((folds == NO_FOLD) | (folds == number))):
            yield number, rows, np.where(folds[rows] == NO_FOLD, 1 / n_folds, 1.0)


def sample_rows(rows: NDArray[np.int64], most: int, seed: int) -> NDArray[np.int64]:
    """All of `rows`, or a seeded sample of `most`, in order."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def batches(rows: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """`rows` a few at a time, since taking them from a wide table copies them."""
    return [rows[start : start + BATCH_ROWS] for start in range(0, len(rows), BATCH_ROWS)]


def month_numbers(months: pd.Series) -> pd.Series:
    """Months as consecutive integers."""
    return months.dt.year * 12 + months.dt.month


def month_span(months: pd.Series) -> str:
    """As in "2025-01 to 2025-06"."""
    return " to ".join(dict.fromkeys(f"{month:%Y-%m}" for month in (months.min(), months.max())))


def has_dated_label(inputs: Inputs) -> bool:
    """Whether the label says in which month a client left. One row for each client cannot, even with a month."""
    return inputs.bank.has_months and not inputs.bank.clients["client_id"].is_unique


def churn_outcome(inputs: Inputs, horizon_months: int) -> pd.Series:
    """1.0 or 0.0 for each row of the features, and NaN where the outcome is not known.

    With a monthly label it is leaving within the next `horizon_months`, which is unknown while that window is
    incomplete and once the client has left. A label without a month belongs to each client's latest row.
    """
    label = inputs.bank.label
    if label is None:
        raise Unsupported(
            "The churn model needs a column that says who has left. Name it with --target, or say with "
            "--inactive-months how long a silence means leaving."
        )
    left = flag_values(inputs.clients[label.name], label)
    client_ids = inputs.features.keys["client_id"]
    if not has_dated_label(inputs):
        return left.where(~client_ids.duplicated(keep="last"))

    month = month_numbers(inputs.features.keys["month"])
    window_end = month + horizon_months
    if label.note == SILENCE_NOTE:
        return _falls_silent(inputs, month, window_end).where(left == 0)
    left_in = month.where(left == 1).groupby(client_ids).transform("min")
    seen_until = month.where(left.notna()).groupby(client_ids).transform("max")
    leaves = left_in <= window_end
    # Leavers are known before their window ends, but counting them early would inflate the latest months' rates.
    known = (window_end <= seen_until.max()) & (leaves | (window_end <= seen_until)) & ~(left_in <= month)
    return leaves.astype(float).where(known)


def _falls_silent(inputs: Inputs, month: pd.Series, window_end: pd.Series) -> pd.Series:
    """No activity until the window's end, which must be in a month that is over. A client may come back later."""
    client_ids, today = inputs.features.keys["client_id"], inputs.bank.last_date
    assert today is not None
    active = month.where(inputs.clients["months_inactive"] == 0)
    next_active = active.groupby(client_ids).shift(-1).groupby(client_ids).bfill()
    running = today + pd.Timedelta(days=1) + WEEKEND
    return (~(next_active <= window_end)).astype(float).where(window_end < running.year * 12 + running.month)


@dataclass(frozen=True)
class TimeSplit:
    """Masks over the rows. Every outcome in `train` was known by the first month of `validation` and `test`."""

    train: pd.Series
    validation: pd.Series
    test: pd.Series


def time_split(keys: pd.DataFrame, labelled: pd.Series, horizon_months: int, seed: int) -> TimeSplit:
    """Early months to train on, a buffer as long as the horizon, then the last labelled months halved by client."""
    month = month_numbers(keys["month"])
    first, last = month[labelled].min(), month[labelled].max()
    usable = last - first + 1 - horizon_months if labelled.any() else 0
    if usable < 2:
        raise Unsupported(
            f"Testing a {horizon_months}-month forecast on later months needs {2 * horizon_months + 2} months of "
            f"history, and the data has {month.nunique()}."
        )
    held_out_from = last - max(1, round(usable * HELD_OUT_MONTH_SHARE)) + 1
    held_out = labelled & (month >= held_out_from)
    validates = id_draws(keys["client_id"], seed, "validation") < 0.5
    return TimeSplit(labelled & (month < held_out_from - horizon_months), held_out & validates, held_out & ~validates)
