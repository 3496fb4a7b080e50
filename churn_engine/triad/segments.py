"""KMeans segments of clients. They need no label, so a run has one set of them."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.evaluation.splits import sample_rows
from churn_engine.features.encoding import Encoder
from churn_engine.schema import Strict

SMALLEST_MEAN_SIZE = 50
MOST_FITTED_ROWS = 20_000


def segment_name(number: int) -> str:
    return f"S{number + 1}"


class Segments(Strict):
    encoder: Encoder
    centres: list[list[float]]

    @classmethod
    def fit(cls, values: pd.DataFrame, most: int, seed: int) -> Self:
        from sklearn.cluster import KMeans  # scoring needs only the centres

        sample = values.iloc[sample_rows(np.arange(len(values)), MOST_FITTED_ROWS, seed)]
        encoder = Encoder.fit(sample)
        points = encoder.transform(sample)
        count = min(most, len(points) // SMALLEST_MEAN_SIZE, len(np.unique(points, axis=0)))
        if count < 2:
            return cls(encoder=encoder, centres=[[0.0] * points.shape[1]])
        centres = KMeans(count, n_init=3, random_state=seed).fit(points).cluster_centers_
        # Rounding hides the order in which threads added up; sorting makes the names independent of KMeans' start.
        return cls(encoder=encoder, centres=sorted(centres.round(6).tolist()))

    def assign(self, values: pd.DataFrame) -> NDArray[np.int64]:
        points = self.encoder.transform(values)
        return np.asarray(np.argmin([np.square(points - centre).sum(axis=1) for centre in self.centres], axis=0))
