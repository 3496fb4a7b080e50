"""The survey's answers on a scale from 0 to 1, and the month from which each counts."""

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.evaluation.splits import month_numbers
from churn_engine.schema import Strict
from churn_engine.settings import TierSettings


class Scale(Strict):
    """The answers that stand for 0 and 1."""

    low: float
    high: float

    @classmethod
    def of(cls, survey: pd.DataFrame) -> "Scale":
        """Answers that already lie between 0 and 1 keep their values."""
        low, high = survey["score"].min(), survey["score"].max()
        if not low < high:
            raise Unsupported("The literacy table needs at least two different numbers in its score column.")
        return cls(low=0, high=1) if low >= 0 and high <= 1 else cls(low=low, high=high)

    def apply(self, answers: pd.Series) -> pd.Series:
        return ((answers - self.low) / (self.high - self.low)).clip(0, 1)


def literacy_threshold(survey: pd.DataFrame, settings: TierSettings) -> float:
    """The one in the settings, or the lower tercile of the surveyed clients' last answers."""
    if settings.literacy_threshold is not None:
        return settings.literacy_threshold
    answers = _answered(survey).groupby("client_id")["score"].last()
    return float(Scale.of(survey).apply(answers).quantile(1 / 3))


def _answered(survey: pd.DataFrame) -> pd.DataFrame:
    """An undated answer counts only for a client who has no dated one."""
    answered = survey.dropna(subset="score").reindex(columns=["client_id", "date", "score"])
    is_dated = answered["date"].notna()
    return answered[is_dated | ~is_dated.groupby(answered["client_id"]).transform("any")]


def answers_of(survey: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """`client_id`, `score` from 0 to 1, and `month`, which is blank for an undated answer."""
    answered = _answered(survey)
    months = pd.to_datetime(answered["date"]).to_numpy().astype("datetime64[M]").astype("datetime64[us]")
    return pd.DataFrame({"client_id": answered["client_id"], "month": months, "score": scale.apply(answered["score"])})


def periods(keys: pd.DataFrame) -> pd.Series:
    """Each row's month as a number. A table without months is one period."""
    return month_numbers(keys["month"]).astype(int) if "month" in keys else pd.Series(0, keys.index)


def surveyed_scores(answers: pd.DataFrame, keys: pd.DataFrame) -> pd.Series:
    """Each row's last answer by its month.

    An undated answer counts in the latest month only. It may have been given today, and would then tell a model of
    an earlier month that the client was going to stay.
    """
    rows = pd.DataFrame({"client_id": keys["client_id"], "period": periods(keys)}).sort_values("period")
    latest = rows["period"].max() if len(rows) else 0
    counted = answers.assign(period=month_numbers(answers["month"]).fillna(latest).clip(upper=latest).astype(int))
    counted = counted.astype({"client_id": rows["client_id"].dtype}).sort_values("period", kind="stable")
    found = pd.merge_asof(rows, counted, on="period", by="client_id")
    return found["score"].set_axis(rows.index).reindex(keys.index)


def examples(answers: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """Each answer with the `row` of features to learn it from, and the `period` from which it may be learnt.

    That is the client's row at the time of the survey. For an undated answer it is their first row: literacy is
    taken to be a lasting trait, and no estimate may rest on what clients did later.
    """
    rows = pd.DataFrame({"client_id": keys["client_id"], "period": periods(keys), "row": keys.index})
    first = answers["client_id"].map(rows.groupby("client_id")["period"].min())
    period = month_numbers(answers["month"]).fillna(first).clip(lower=first, upper=rows["period"].max())
    known = answers.assign(period=period)[first.notna()].astype({"period": int, "client_id": rows["client_id"].dtype})
    return pd.merge_asof(
        known.sort_values("period", kind="stable"), rows.sort_values("period"), on="period", by="client_id"
    )
