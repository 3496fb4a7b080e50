"""Clients who are copies of another under a new id, as oversampling makes them."""

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, flag_values

CHANCE_TWINS = 0.05  # per client, were the columns independent; with more, the inputs are too coarse to tell
FEWEST_EXPECTED_DISPUTES = 5
DISPUTED_RATIO = 0.2


def originals(bank: Bank) -> pd.Series:
    """By the id of each copy, the id of the client whom it repeats.

    Clients can be alike by chance, but then their outcomes often differ. Those of copies never do.
    """
    values = bank.clients[[column.name for column in bank.columns if column.role in ("input", "sensitive", "month")]]
    if bank.label is None or not values.shape[1]:
        return pd.Series(dtype="str")
    rows = {
        "content": pd.util.hash_pandas_object(values, index=False),
        "left": flag_values(bank.clients[bank.label.name], bank.label),
    }
    clients = pd.DataFrame(rows).groupby(bank.clients["client_id"]).agg({"content": "sum", "left": "max"}).dropna()
    twins = clients[clients["content"].duplicated(keep=False)]
    if twins.empty or len(clients) * _chance_of_twin(values) > CHANCE_TWINS:
        return pd.Series(dtype="str")
    copied = twins[twins["left"].isin([side for side in (0, 1) if _never_disputed(clients, twins, side)])]
    first = copied.index.to_series().groupby([copied["content"], copied["left"]]).transform("min")
    return first[first != first.index]


def _chance_of_twin(values: pd.DataFrame) -> float:
    return float(np.prod([(own.value_counts(normalize=True, dropna=False) ** 2).sum() for _, own in values.items()]))


def _never_disputed(clients: pd.DataFrame, twins: pd.DataFrame, side: int) -> bool:
    """Whether twins with this outcome have one with the other far less often than chance would give."""
    shares = twins["left"].eq(side).groupby(twins["content"]).mean().loc[lambda share: share > 0]
    expected = len(shares) * clients.drop_duplicates()["left"].ne(side).mean()
    return bool(expected >= FEWEST_EXPECTED_DISPUTES and (shares < 1).sum() < DISPUTED_RATIO * expected)
