"""What left in the days after each snapshot (Chopra et al. 2026, section 3.3)."""

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import qualifying_outflows, uncounted_kinds
from churn_engine.cascade.settings import CascadeSettings
from churn_engine.data.bank import flag_values
from churn_engine.errors import Unsupported
from churn_engine.features.family import positions
from churn_engine.features.rows import snapshot_dates
from churn_engine.features.timeline import day_keys
from churn_engine.stage import Inputs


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
