"""The last stage: a tier for each row, from the scores before it, and how often each tier's clients left."""

from typing import Any, ClassVar, Literal, Self

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import rate_interval, ratio
from churn_engine.reports.tiers import TierRate, TierReport
from churn_engine.schema import Column, JsonFile, score_column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers import rule
from churn_engine.tiers.literacy.survey import literacy_threshold, periods
from churn_engine.tiers.rule import TIERS
from churn_engine.wording import ReportTable, formatted

LIMITS = """\
## Limits

A tier is advice on whom to look at first, not a probability. Under the rule, a client just over the churn threshold
with a low literacy estimate is high, while one who is almost sure to leave and has no other signal is mid. The weights
are those of the paper "Churn Prediction via Multimodal Fusion Learning" and were not fitted to this data. The risk tier
is not the client's investment risk profile."""


class TierStage(JsonFile):
    name: ClassVar[str] = "tiers"
    columns: ClassVar[tuple[Column, ...]] = (
        score_column(
            "risk_tier",
            "category",
            "Low, mid or high: from churn probability, literacy and voice, or bands of the probability alone.",
            aliases=("tier", "risk level"),
        ),
    )

    method: Literal["rule", "bands"]
    literacy_threshold: float | None

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        if "churn_probability" not in inputs.scores:
            raise Unsupported("Risk tiers need a churn probability: add a column that says which clients left.")
        signals = inputs.scores.reindex(columns=["literacy_score", "voice_emotion"])
        survey = inputs.bank.literacy if "literacy_score" in inputs.scores else None
        stage = cls(
            method="rule" if signals.notna().any(axis=None) else "bands",
            literacy_threshold=None if survey is None else literacy_threshold(survey, settings.tiers),
        )
        scores = stage.score(inputs)
        tiers, period, held_out = scores["risk_tier"], periods(inputs.features.keys), inputs.scores["_churn_held_out"]
        report = TierReport(
            **stage.model_dump(),
            rule=rule.RULE if stage.method == "rule" else rule.BANDS,
            churn_threshold=float(inputs.scores["_churn_threshold"].max()),
            call_days=settings.tiers.call_days if "voice_emotion" in inputs.scores else None,
            counts=tier_counts(tiers[period == period.max()]),
            observed=observed_rates(tiers[held_out], inputs.scores["_churn_outcome"][held_out]),
        )
        return Trained(stage, scores, report, tier_card(report))

    def score(self, inputs: Inputs) -> pd.DataFrame:
        points = rule.signal_points(inputs.scores, self.literacy_threshold)
        tier = rule.tier_by_rule(points) if self.method == "rule" else rule.tier_by_bands(inputs.scores)
        return points.assign(risk_tier=tier)


def tier_counts(tiers: pd.Series) -> dict[str, int]:
    return {tier: int((tiers == tier).sum()) for tier in TIERS}


def observed_rates(tiers: pd.Series, outcome: pd.Series) -> list[TierRate]:
    left = tier_counts(tiers[outcome == 1])
    return [
        TierRate(tier=tier, rows=rows, left=left[tier], churn_rate=ratio(left[tier], rows))
        for tier, rows in tier_counts(tiers).items()
    ]


def _figures(row: TierRate) -> list[Any]:
    interval = " to ".join(formatted(end, "percent") for end in rate_interval(row.left, row.rows))
    return [row.rows, row.left, row.churn_rate, interval if row.rows else None]


def tier_card(report: TierReport) -> str:
    thresholds = f"The churn threshold is {formatted(report.churn_threshold, 'percent')}."
    if report.literacy_threshold is not None:
        thresholds += f" The literacy threshold is {report.literacy_threshold:.3f}."
    if report.call_days is not None:
        thresholds += f" A call counts for {report.call_days} days."
    table = ReportTable(
        title="Observed churn rate per tier",
        columns=["tier", "clients now", "held-out rows", "left", "churn rate", "95% interval"],
        formats=["text", "count", "count", "count", "percent", "text"],
        rows=[[row.tier, report.counts[row.tier], *_figures(row)] for row in report.observed],
        notes=[
            "The churn rate is of the rows held out from the churn model, each in the tier that it had then.",
            "Where a client has several months, the interval is too narrow: it takes them as independent.",
        ],
    )
    parts = ["# Risk tiers", "## The rule", report.rule, thresholds, "## Results", table.markdown(), LIMITS]
    return "\n\n".join(parts) + "\n"
