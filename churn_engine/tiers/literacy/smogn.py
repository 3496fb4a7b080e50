"""SMOGN (Branco, Torgo and Ribeiro, 2017): resampling that gives rare values of a numeric target more weight."""

import numpy as np
from scipy.spatial.distance import cdist

from churn_engine.evaluation.metrics import Floats

NEIGHBOURS = 5
NOISE = 0.02
RARE_SHARE = 0.15


def smogn(points: Floats, targets: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The lowest, the middle and the highest answers, each thinned or filled to the same size.

    The paper's rare values are a box plot's outliers. A bounded score seldom has any, so ours are the two tails.
    """
    low, high = np.quantile(targets, [RARE_SHARE, 1 - RARE_SHARE])
    band = np.select([targets <= low, targets >= high], [0, 2], 1)
    cases = np.column_stack([points, targets])
    groups = [cases[band == number] for number in np.unique(band)]
    resampled = np.vstack([_resized(group, len(cases) // len(groups), random) for group in groups])
    return resampled[:, :-1], resampled[:, -1]


def _resized(cases: Floats, size: int, random: np.random.Generator) -> Floats:
    if len(cases) >= size or len(cases) < 2:
        return random.permutation(cases)[:size]
    return np.vstack([cases, _synthetic(cases, size - len(cases), random)])


def _synthetic(cases: Floats, count: int, random: np.random.Generator) -> Floats:
    """Between a case and a neighbour that is safely near; otherwise the case with Gaussian noise."""
    seeds = np.resize(random.permutation(len(cases)), count)
    distances = cdist(cases[seeds, :-1], cases[:, :-1])
    safe = np.median(distances, axis=1) / 2
    distances[np.arange(count), seeds] = np.inf
    ranks = random.integers(min(NEIGHBOURS, len(cases) - 1), size=count)
    neighbours = distances.argsort(axis=1, kind="stable")[np.arange(count), ranks]
    between = cases[seeds] + random.random((count, 1)) * (cases[neighbours] - cases[seeds])
    noisy = random.normal(cases[seeds], np.minimum(safe, NOISE)[:, None] * cases.std(axis=0))
    return np.where((distances[np.arange(count), neighbours] < safe)[:, None], between, noisy)
