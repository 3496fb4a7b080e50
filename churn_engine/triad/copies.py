"""Clients who are copies of another under a new id, or lie between two others, as after SMOTE (Chawla et al., 2002)."""

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, flag_values

CHANCE_TWINS = 0.05  # per client, were the columns independent; with more, the inputs are too coarse to tell
FEWEST_EXPECTED_DISPUTES = 5
DISPUTED_RATIO = 0.2
ONE_SIDED = 10
NOISY_EXCESS = 1.1  # a few more are chance twins
# Oversampling leaves the outcomes nearer even than this, and the search for blends is too slow for more rows than that.
OVERSAMPLED_SHARE, MOST_ROWS = 0.25, 200_000

# The search for blends.
NEIGHBOURS = 24
PROBES = 300
MOST_COLUMNS = 30
BLOCK = 500
# The chance that a row which lies between two others would also lie on their line.
PROOF, SIGN = 1e-4, 3e-2
LEAST_SHARE = 0.05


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


def blend_sources(own: np.ndarray, others: np.ndarray) -> dict[int, int]:
    """By the place of each blended row of `own`, that of the nearest real one.

    Columns that follow from each other put rows on lines too, so the `others`, of the other outcome, must show none.
    """
    columns = np.argsort(-own.std(axis=0), kind="stable")[: min(MOST_COLUMNS, int((own.std(axis=0) > 0).sum()))]
    own, others = own[:, columns], others[:, columns]
    if min(len(own), len(others)) <= NEIGHBOURS or len(columns) < 2:
        return {}
    # Neighbours may have been found in the columns' own units, or after scaling.
    scales = np.ones(len(columns)), own.std(axis=0)
    share, scale = max(((_proven_share(own, scale), scale) for scale in scales), key=lambda pair: pair[0])
    if share < LEAST_SHARE or share < ONE_SIDED * _proven_share(others, scale):
        return {}
    is_blend = np.any([_chances(own, scale, np.arange(len(own))) < SIGN for scale in scales], axis=0)
    real, blends = np.flatnonzero(~is_blend), np.flatnonzero(is_blend)
    return dict(zip(blends, real[_nearest(own[real] / scale, own[blends] / scale, 1)[:, 0]], strict=True))


def _nearest(rows: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    from scipy.spatial import KDTree

    return np.asarray(KDTree(rows).query(points, range(1, count + 1))[1])


def _proven_share(rows: np.ndarray, scale: np.ndarray) -> float:
    return float((_chances(rows, scale, np.arange(0, len(rows), len(rows) // PROBES + 1)) < PROOF).mean())


def _chances(rows: np.ndarray, scale: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each of these rows, the least chance among the pairs of neighbours on whose line it lies, or 1."""
    near, rounding = _nearest(rows / scale, rows[places] / scale, NEIGHBOURS + 1)[:, 1:], _rounding(rows)
    blocks = (slice(start, start + BLOCK) for start in range(0, len(places), BLOCK))
    return np.concatenate([_on_lines((rows[near[block]] - rows[places[block], None]) / rounding) for block in blocks])


def _rounding(rows: np.ndarray) -> np.ndarray:
    """How far off its line a row may be in each column: the last digit that the column keeps."""
    steps = 10.0 ** -np.arange(5)
    fits = [np.isclose(rows / step, np.round(rows / step), rtol=0, atol=1e-4).all(axis=0) for step in steps[:-1]]
    return np.asarray(np.maximum(np.select(fits, list(steps[:-1]), steps[-1]), 1e-7 * np.abs(rows).max(axis=0)))


def _on_lines(offsets: np.ndarray) -> np.ndarray:
    """`offsets` go from each row to each of its neighbours, in roundings."""
    first, second = np.triu_indices(NEIGHBOURS, 1)
    rows, pairs = np.nonzero((offsets[:, first] * offsets[:, second] <= 1).all(axis=2))
    start, span = offsets[rows, first[pairs]], offsets[rows, second[pairs]] - offsets[rows, first[pairs]]
    along = -(start * span).sum(axis=1) / np.maximum((span**2).sum(axis=1), 1e-12)
    is_on = (along > 0) & (along < 1) & (np.abs(start + along[:, None] * span) <= 1).all(axis=1)
    # The widest column only says where on the line the row is.
    chance = np.sort(2 / np.maximum(np.abs(span), 2), axis=1)[:, 1:].prod(axis=1)
    least = np.ones(len(offsets))
    np.minimum.at(least, rows[is_on], chance[is_on])
    return least
