"""Decision fusion, from "Churn Prediction via Multimodal Fusion Learning", sections III-E and III-F."""

import numpy as np
import pandas as pd

TIERS = ("low", "mid", "high")
CHURN_POINTS = 2
MID_POINTS = 2
MID_BAND = 0.5  # of the churn threshold, so that the bands are in order whatever the base rate

RULE = (
    "A churn probability over its threshold counts 2 points, literacy under its threshold 1, and a negative last "
    "call 1. An unknown signal counts 0. A total of 0 or 1 is low, 2 is mid, and 3 or 4 is high."
)
BANDS = (
    "This data has neither literacy nor voice, so the tiers are bands of the churn probability: high is over the "
    "churn threshold, mid is over half of it, and low is the rest."
)


def signal_points(scores: pd.DataFrame, literacy_threshold: float | None) -> pd.DataFrame:
    """The paper's C, F and V for each row, with NaN where a signal is unknown."""
    signals = scores.reindex(columns=["churn_predicted", "literacy_score", "voice_emotion"])
    literacy, voice = signals["literacy_score"].astype(float), signals["voice_emotion"]
    low_literacy = literacy < (np.nan if literacy_threshold is None else literacy_threshold)
    return pd.DataFrame(
        {
            "_tier_churn": CHURN_POINTS * signals["churn_predicted"].astype(float),
            "_tier_literacy": low_literacy.astype(float).where(literacy.notna()),
            "_tier_voice": voice.isin(["negative"]).astype(float).where(voice.notna()),
        }
    )


def tier_by_rule(points: pd.DataFrame) -> pd.Series:
    """A row with no churn score has no tier: counting it 0 would call it safe."""
    total = points.sum(axis=1)
    return _named(total >= MID_POINTS, total > MID_POINTS).where(points["_tier_churn"].notna())


def tier_by_bands(scores: pd.DataFrame) -> pd.Series:
    probability = scores["churn_probability"]
    over_half = probability > MID_BAND * scores["_churn_threshold"]
    return _named(over_half, scores["churn_predicted"] == 1).where(probability.notna())


def _named(mid: pd.Series, high: pd.Series) -> pd.Series:
    return pd.Series(np.select([high, mid], ["high", "mid"], "low"), index=mid.index, dtype="str")
