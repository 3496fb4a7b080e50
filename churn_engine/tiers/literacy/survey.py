"""The survey's answers on a scale from 0 to 1, and the month from which each counts."""

import pandas as pd

from churn_engine.schema import Strict


class Scale(Strict):
    """The answers that stand for 0 and 1."""

    low: float
    high: float

    @classmethod
    def of(cls, survey: pd.DataFrame) -> "Scale":
        """Answers that already lie between 0 and 1 keep their values."""
        low, high = survey["score"].min(), survey["score"].max()
        return cls(low=0, high=1) if low >= 0 and high <= 1 else cls(low=low, high=high)

    def apply(self, answers: pd.Series) -> pd.Series:
        return ((answers - self.low) / (self.high - self.low)).clip(0, 1)


def lower_tercile(survey: pd.DataFrame) -> float:
    """Of each surveyed client's last answer, on the scale from 0 to 1."""
    answers = survey.dropna(subset="score").groupby("client_id")["score"].last()
    return float(Scale.of(survey).apply(answers).quantile(1 / 3))
