"""The paper's learner of literacy.

In COREG (Zhou and Li, 2005), two nearest-neighbour regressors label unsurveyed clients for each other. Before it, SMOGN
(Branco, Torgo and Ribeiro, 2017) resamples the answers to give the rare ones more weight.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from churn_engine.evaluation.metrics import Floats
from churn_engine.schema import Strict

ORDERS = (2, 5)  # Minkowski distances: the only difference between the two regressors
ROUNDS = 100
POOL = 100

NEIGHBOURS = 5
NOISE = 0.02
RARE_SHARE = 0.15


class Neighbours(Strict):
    order: int
    count: int
    points: list[list[float]]
    targets: list[float]

    def predict(self, points: Floats) -> Floats:
        nearest = _nearest(_distances(points, np.array(self.points), self.order), self.count)
        return np.asarray(np.array(self.targets)[nearest].mean(axis=1))


class Coreg(Strict):
    kind: Literal["coreg"] = "coreg"
    regressors: tuple[Neighbours, ...]

    def predict(self, points: Floats) -> Floats:
        return np.asarray(np.mean([regressor.predict(points) for regressor in self.regressors], axis=0))


def coreg(labelled: Floats, targets: Floats, unlabelled: Floats, count: int, random: np.random.Generator) -> Coreg:
    points = np.vstack([labelled, unlabelled])
    pupils = [_Pupil(points, targets, order, min(count, len(targets))) for order in ORDERS]
    waiting = np.arange(len(labelled), len(points))
    for _ in range(ROUNDS):
        pool = random.permutation(waiting)[:POOL]
        taught = []
        for teacher, pupil in (pupils, pupils[::-1]):
            if lesson := teacher.most_confident(pool):
                taught.append((pupil, *lesson))
                pool, waiting = pool[pool != lesson[0]], waiting[waiting != lesson[0]]
        if not taught:
            break
        for pupil, point, target in taught:
            pupil.learn(point, target)
    return Coreg(regressors=tuple(pupil.regressor() for pupil in pupils))


class _Pupil:
    """A regressor in training. It keeps every point's nearest labelled points, so that a round refits nothing."""

    def __init__(self, points: Floats, targets: Floats, order: int, count: int) -> None:
        self.points, self.order, self.count = points, order, count
        self.targets = np.append(targets, np.full(len(points) - len(targets), np.nan))
        self.distances = _distances(points, points, order)
        self.nearest = _nearest(self.distances[:, : len(targets)], count)

    def most_confident(self, pool: NDArray[np.int64]) -> tuple[int, float] | None:
        """The point whose own label would most lower the squared error on its labelled neighbours, if any does."""
        fitted = self.targets[self.nearest].mean(axis=1)
        around = self.nearest[pool]
        farthest = self.nearest[around, -1]
        displaces = self.distances[around, pool[:, None]] < self.distances[around, farthest]
        shift = displaces * (fitted[pool, None] - self.targets[farthest]) / self.count
        error = self.targets[around] - fitted[around]
        gains = (error**2 - (error - shift) ** 2).sum(axis=1)
        if not (gains > 0).any():
            return None
        best = int(pool[gains.argmax()])
        return best, float(fitted[best])

    def learn(self, point: int, target: float) -> None:
        self.targets[point] = target
        rows = np.flatnonzero(self.distances[point] < self.distances[np.arange(len(self.points)), self.nearest[:, -1]])
        self.nearest[rows, -1] = point
        order = self.distances[rows[:, None], self.nearest[rows]].argsort(axis=1, kind="stable")
        self.nearest[rows] = np.take_along_axis(self.nearest[rows], order, axis=1)

    def regressor(self) -> Neighbours:
        known = ~np.isnan(self.targets)
        points, targets = self.points[known].tolist(), self.targets[known].tolist()
        return Neighbours(order=self.order, count=self.count, points=points, targets=targets)


def _distances(rows: Floats, columns: Floats, order: int) -> NDArray[np.float32]:
    """Minkowski distances before the root, which would not change their order. Multiplying is faster than `pow`."""
    total = np.zeros((len(rows), len(columns)), dtype=np.float32)
    for row, column in zip(rows.T.astype(np.float32), columns.T.astype(np.float32), strict=True):
        gap = np.abs(row[:, None] - column)
        power = gap * gap
        for _ in range(order - 2):
            power *= gap
        total += power
    return total


def _nearest(distances: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    """Each row's `count` nearest columns, the nearest first."""
    nearest = distances.argpartition(count - 1, axis=1)[:, :count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(nearest, order, axis=1)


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
