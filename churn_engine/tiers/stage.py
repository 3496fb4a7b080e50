"""The last stage: a tier for each row, from the scores before it."""

from pathlib import Path
from typing import ClassVar, Literal, Self

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.reports.tiers import TierReport
from churn_engine.schema import Column, Strict
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers import rule
from churn_engine.tiers.literacy.survey import literacy_threshold, periods
from churn_engine.tiers.report import observed_rates, tier_card, tier_counts


class TierStage(Strict):
    name: ClassVar[str] = "tiers"
    columns: ClassVar[tuple[Column, ...]] = (
        Column(
            name="risk_tier",
            kind="category",
            role="score",
            title="risk tier",
            aliases=("tier", "risk level"),
            note="Low, mid or high: from churn probability, literacy and voice, or bands of the probability alone.",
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

    def save(self, folder: Path) -> None:
        (folder / "tiers.json").write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "tiers.json").read_bytes())
