"""COREG (Zhou and Li, 2005): two nearest-neighbour regressors label unsurveyed clients for each other."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from churn_engine.evaluation.metrics import Floats
from churn_engine.schema import Strict

ORDERS = (2, 5)  # Minkowski distances: the only difference between the two regressors
ROUNDS = 100
POOL = 100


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
