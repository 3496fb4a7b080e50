"""Client-months with their labels and weights (Chopra et al. 2026, section 3.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_engine.cascade.outflows import qualifying_outflows, uncounted_kinds
from churn_engine.data.bank import flag_values
from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import batches, id_draws
from churn_engine.features.family import positions
from churn_engine.features.rows import snapshot_dates
from churn_engine.features.timeline import day_keys
from churn_engine.settings import CascadeSettings
from churn_engine.stage import Inputs

BALANCE_WEIGHT_RANGE = (0.133, 2.146)
BUCKET_EDGES = (500, 2_500, 12_500)
BUCKET_WEIGHTS = (1.0, 1.5, 2.5, 4.0)
RECENT_DAYS = 90
RECENT_COUNT, RECENT_AMOUNT = f"outflow_count_{RECENT_DAYS}d", f"outflow_amount_{RECENT_DAYS}d"
MANY_ROWS, FAST_PACE = 200_000, 3
# What leaving does not change. Any other column of today's, even a category, can show what left since a past month.
LASTING_MEANINGS = ("age", "gender", "region")


@dataclass(frozen=True)
class Examples:
    """Some `rows`, by position, of `features` and `labels`. Those are shared, not copied; `labels` has `client_id`."""

    features: pd.DataFrame
    labels: pd.DataFrame
    rows: np.ndarray
    seed: int
    balance: str  # the name of the total balance, which `features` may lack
    balance_inputs: frozenset[str] = frozenset()  # the features that change with it

    @classmethod
    def of(cls, inputs: Inputs, labels: pd.DataFrame, seed: int) -> Self:
        features, bank = inputs.features, inputs.bank
        derived = [name for name, feature in features.described.items() if feature.history]
        if taken := [name for name in bank.clients if name.startswith("outflow_") and f"{name}_" in derived]:
            raise Unsupported(f"The outflow cascade derives its own {taken[0]}. Rename the column of that name.")
        undated = [] if bank.has_months else bank.with_role("input")
        values = features.values.drop(columns=[each.name for each in undated if each.meaning not in LASTING_MEANINGS])
        column = bank.meaning("balance")
        balances = (name for name in derived if name.rstrip("_") == "balance")
        balance = next(balances, column.name if column else "balance")
        following = {name for name in derived if name.startswith(("balance", "products_funded"))}
        following |= {name for name, feature in features.described.items() if column and feature.column == column.name}
        labels = labels.assign(client_id=features.keys["client_id"])
        return cls(values, labels, np.arange(len(labels)), seed, balance, frozenset(following))

    @property
    def pace(self) -> int:
        """How many times longer the trees' steps may be: small steps guard against noise, and so do many rows."""
        return FAST_PACE if len(self.features) > MANY_ROWS else 1

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, mask: ArrayLike) -> Self:
        return replace(self, rows=self.rows[np.asarray(mask)])

    def knowing(self, label: str) -> Self:
        """The outflows that have this label."""
        sent = self.where(self.label("outcome") == 1)
        return sent.where(sent.label(label).notna())

    def label(self, name: str) -> pd.Series:
        return self.labels[name].take(self.rows)

    def values(self, columns: Sequence[str]) -> pd.DataFrame:
        """Those of these columns that the features have."""
        return self.features.filter(columns).take(self.rows)

    def batches(self, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        """`values` a part at a time, so that working memory does not grow with the rows."""
        return map(self.features.filter(columns).take, batches(self.rows))

    def has_recent_outflow(self) -> np.ndarray:
        return has_recent_outflow(self.values([RECENT_COUNT]))

    def divided(self, share: float, purpose: str) -> tuple[Self, Self]:
        """Most of the clients, and about `share` of them: at least one with an outflow, and never all of those."""
        draws = id_draws(self.label("client_id"), self.seed, purpose)
        senders = np.unique(draws[self.label("outcome") == 1])
        apart = draws <= senders[int(share * (len(senders) - 1))]
        return self.where(~apart), self.where(apart)

    def balance_weights(self) -> Floats:
        """Log balance with mean 1, within the paper's range. An unknown balance weighs 1."""
        balances = self.values([self.balance]).reindex(columns=[self.balance])[self.balance]
        size = np.log1p(balances.astype(float).clip(lower=0))
        weights = (size / size.mean()).fillna(1.0).clip(*BALANCE_WEIGHT_RANGE).to_numpy()
        return np.asarray(weights / weights.mean())


def thinning(alike: ArrayLike, most: int, seed: int) -> Floats:
    """Weights by which about `most` of the rows that are `alike` stand for them all. A row left out weighs 0."""
    chance = np.where(alike, most / max(most, int(np.count_nonzero(alike))), 1.0)
    return np.asarray((np.random.default_rng(seed).random(len(chance)) < chance) / chance)


def buckets(amounts: pd.Series | Floats) -> np.ndarray:
    return np.digitize(amounts, BUCKET_EDGES)


def bucket_weights(amounts: pd.Series) -> Floats:
    return np.asarray(np.take(BUCKET_WEIGHTS, buckets(amounts)))


def class_weights(codes: np.ndarray) -> Floats:
    """The square root of inverse frequency, with mean 1."""
    weights = np.bincount(codes)[codes] ** -0.5
    return np.asarray(weights / weights.mean())


def has_recent_outflow(values: pd.DataFrame) -> np.ndarray:
    return np.asarray(values[RECENT_COUNT] > 0)


def require_outflows(inputs: Inputs, settings: CascadeSettings) -> None:
    """Refuses a bank with nothing to learn from."""
    transactions = inputs.bank.transactions
    if transactions is None or transactions.empty or not inputs.features.has_months:
        raise Unsupported(
            "The outflow cascade needs a transactions table with client_id, date, amount and institution."
        )
    if qualifying_outflows(transactions, settings).empty:
        raise Unsupported(
            "The outflow cascade needs negative amounts of kind transfer or investment that name an outside "
            f"institution, and the transactions have none. {uncounted_kinds(transactions, settings)}".strip()
        )


def outflow_labels(inputs: Inputs, settings: CascadeSettings) -> pd.DataFrame:
    """For each row of the features: `outcome` (1.0 or 0.0), `amount`, and the main `product` and `destination`.

    All are blank where the transactions do not cover the whole window, and once the client has left.
    """
    transactions, keys = inputs.bank.tables["transactions"], inputs.features.keys
    outflows = qualifying_outflows(transactions, settings)
    snapshots = snapshot_dates(keys["month"], inputs.bank)
    window_ends = snapshots + pd.Timedelta(days=settings.horizon_days)
    first, last = transactions["date"].min(), transactions["date"].max()
    known = (snapshots >= first.normalize()) & (window_ends <= min(last, snapshots.max())) & ~_has_left(inputs)
    ahead = outflows_between(outflows, keys["client_id"][known], snapshots[known], window_ends[known])
    return ahead.reindex(keys.index)


def outflows_between(outflows: pd.DataFrame, client_ids: pd.Series, after: pd.Series, until: pd.Series) -> pd.DataFrame:
    """The labels for each client and span of days, under the index of `client_ids`."""
    clients = pd.Index(client_ids.unique())
    outflows = outflows.assign(moment=_moments(clients, outflows["client_id"], outflows["date"]))
    outflows = outflows.sort_values(["moment", "amount"])
    starts = np.searchsorted(outflows["moment"], _moments(clients, client_ids, after), side="right")
    counts = np.searchsorted(outflows["moment"], _moments(clients, client_ids, until), side="right") - starts
    records = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    inside = outflows.iloc[records].assign(row=client_ids.index.repeat(counts))
    labels = pd.DataFrame({"outcome": (counts > 0).astype(float)}, index=client_ids.index)
    return labels.assign(
        amount=inside.groupby("row")["amount"].sum().reindex(labels.index, fill_value=0.0),
        product=_largest(inside, "product"),
        destination=_largest(inside, "destination"),
    )


def _moments(clients: pd.Index, client_ids: pd.Series, dates: pd.Series) -> np.ndarray:
    """Client and day as one sortable number, so that a window is one slice."""
    return day_keys(positions(client_ids, clients), dates.to_numpy())


def _largest(inside: pd.DataFrame, column: str) -> pd.Series:
    """The value that took the most money; of equals, the first by name."""
    totals = inside.groupby(["row", column])["amount"].sum().reset_index()
    return totals.sort_values("amount", ascending=False, kind="stable").drop_duplicates("row").set_index("row")[column]


def _has_left(inputs: Inputs) -> pd.Series:
    label = inputs.bank.label
    if label is None or not inputs.bank.has_months:
        return pd.Series(False, index=inputs.clients.index)
    return flag_values(inputs.clients[label.name], label).eq(1).groupby(inputs.clients["client_id"]).cummax()
