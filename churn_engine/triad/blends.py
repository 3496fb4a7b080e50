"""Rows that lie on the line between two others, as SMOTE (Chawla et al., 2002) makes them."""

import numpy as np

NEIGHBOURS = 24
PROBES = 300
MOST_COLUMNS = 30
BLOCK = 500
# The chance that a row which lies between two others would also lie on their line.
PROOF, SIGN = 1e-4, 3e-2
LEAST_SHARE = 0.05
ONE_SIDED = 10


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
    return np.concatenate([_on_lines((rows[near[own]] - rows[places[own], None]) / rounding) for own in blocks])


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
