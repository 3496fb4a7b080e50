"""What the tiers hold, how often their clients left, and the card that says so."""

from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import rate_interval, ratio
from churn_engine.reports.tiers import TierRate, TierReport
from churn_engine.tiers.rule import TIERS
from churn_engine.wording import ReportTable, formatted

LIMITS = """\
## Limits

A tier is advice on whom to look at first, not a probability. Under the rule, a client just over the churn threshold
with a low literacy estimate is high, while one who is almost sure to leave and has no other signal is mid. The weights
are those of the paper "Churn Prediction via Multimodal Fusion Learning" and were not fitted to this data. The risk tier
is not the client's investment risk profile."""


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
