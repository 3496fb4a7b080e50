"""Clients who are copies of another under a new id, as oversampling makes them."""

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.triad.blends import blend_sources

CHANCE_TWINS = 0.05  # per client, were the columns independent; with more, the inputs are too coarse to tell
FEWEST_EXPECTED_DISPUTES = 5
DISPUTED_RATIO = 0.2
ONE_SIDED = 10
NOISY_EXCESS = 1.1  # a few more are chance twins
# Oversampling leaves the outcomes nearer even than this, and the search for blends is too slow for more rows than that.
OVERSAMPLED_SHARE, MOST_ROWS = 0.25, 200_000


def originals(bank: Bank) -> pd.Series:
    """By the id of each copy, the id of the client whom it repeats, exactly, but for noise, or blended with another."""
    values = bank.clients[[column.name for column in bank.columns if column.role in ("input", "sensitive", "month")]]
    fractions = [name for name, column in values.select_dtypes(float).items() if (column % 1 > 0).any()]
    exact = _repeated(bank, values, one_sided=False)
    noisy = _repeated(bank, values.drop(columns=fractions), one_sided=True) if fractions else exact
    repeated = noisy if len(noisy) > NOISY_EXCESS * len(exact) else exact
    if (blended := _blended(bank, repeated.index)).empty:
        return repeated
    return pd.concat([repeated.map(blended).fillna(repeated), blended])


def _blended(bank: Bank, known_copies: pd.Index) -> pd.Series:
    names = [column.name for column in bank.with_role("input") if column.kind == "number"]
    if bank.label is None or bank.has_months or len(bank.clients) > MOST_ROWS:
        return pd.Series(dtype="str")
    rows = bank.clients.set_index("client_id").drop(known_copies)
    left, numbers = flag_values(rows[bank.label.name], bank.label), rows[names].astype(float).dropna(axis=1)
    if not left.mean() >= OVERSAMPLED_SHARE:
        return pd.Series(dtype="str")
    leavers = numbers[left == 1]
    places = blend_sources(leavers.to_numpy(), numbers[left == 0].to_numpy())
    return pd.Series(leavers.index[list(places.values())], leavers.index[list(places)], dtype="str")


def _repeated(bank: Bank, values: pd.DataFrame, *, one_sided: bool) -> pd.Series:
    """Clients can be alike by chance, but then their outcomes often differ. Those of copies never do.

    Fewer columns make more such twins, so with `one_sided` they must also be rare under the other outcome.
    """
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
    repeats = clients.duplicated().groupby(clients["left"]).mean()
    sides = repeats.index[repeats > ONE_SIDED * repeats.min()] if one_sided else repeats.index
    copied = twins[twins["left"].isin([side for side in sides if _never_disputed(clients, twins, side)])]
    first = copied.index.to_series().groupby([copied["content"], copied["left"]]).transform("min")
    return first[first != first.index]


def _chance_of_twin(values: pd.DataFrame) -> float:
    return float(
        np.prod([(column.value_counts(normalize=True, dropna=False) ** 2).sum() for _, column in values.items()])
    )


def _never_disputed(clients: pd.DataFrame, twins: pd.DataFrame, side: float) -> bool:
    """Whether twins with this outcome have one with the other far less often than chance would give."""
    shares = twins["left"].eq(side).groupby(twins["content"]).mean().loc[lambda share: share > 0]
    expected = len(shares) * clients.drop_duplicates()["left"].ne(side).mean()
    return bool(expected >= FEWEST_EXPECTED_DISPUTES and (shares < 1).sum() < DISPUTED_RATIO * expected)
