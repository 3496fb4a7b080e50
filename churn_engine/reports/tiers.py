"""The reports of the risk tiers, and of the two signals that they add to the churn probability."""

from typing import Literal

from churn_engine.reports.base import ClassFigures, Interval, Report


class TierRate(Report):
    tier: str
    rows: int
    left: int
    churn_rate: float | None


class TierReport(Report):
    method: Literal["rule", "bands"]
    literacy_threshold: float | None
    rule: str
    churn_threshold: float
    call_days: int | None
    counts: dict[str, int]  # of the latest month
    observed: list[TierRate]  # of the held-out rows


class LearnerErrors(Report):
    r2: float | None
    mean_error: float


class LiteracyValidation(Report):
    learner: str
    answers: int
    learners: dict[str, LearnerErrors]
    margin_90: float
    margin_90_of_mean: float
    low: ClassFigures  # for finding those under the threshold

    @property
    def chosen(self) -> LearnerErrors:
        return self.learners[self.learner]


class LiteracyReport(Report):
    scale: dict[Literal["low", "high"], float]
    threshold: float
    surveyed_clients: int
    undated_answers: int
    validation: LiteracyValidation | None  # None where no estimates are made


class VoiceFigures(Report):
    balanced_accuracy: float
    interval: Interval
    negative_recall: float
    positive_recall: float
    emotion_recall: float
    confusion: list[list[int]]


class HeadCandidate(Report):
    features: list[str]
    penalty: float
    speaker_intercepts: bool


class HeadReport(Report):
    clips: int
    speakers: int
    folds: int
    emotions: list[str]
    model: dict[str, VoiceFigures]  # "recorded" and "telephone"
    baseline: dict[str, VoiceFigures]
    chosen: list[HeadCandidate]
    speakers_known: bool


class UnusableClip(Report):
    audio: str
    reason: str


class VoiceReport(Report):
    call_days: int
    cache_days: int
    calls: dict[str, int]  # "given" and "heard"
    set_aside: int
    head: HeadReport | None
    no_head: str | None  # why
    unusable: list[UnusableClip]
