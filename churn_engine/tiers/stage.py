"""The last stage: a tier for each row, from the scores before it."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.schema import Column, Strict
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers import rule
from churn_engine.tiers.literacy.survey import lower_tercile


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
        stage = cls(
            method="rule" if signals.notna().any(axis=None) else "bands",
            literacy_threshold=_literacy_threshold(inputs, settings),
        )
        scores = stage.score(inputs)
        report: dict[str, Any] = {**stage.model_dump(), "rule": rule.RULE if stage.method == "rule" else rule.BANDS}
        return Trained(stage, scores, report, f"# Risk tiers\n\n{report['rule']}\n")

    def score(self, inputs: Inputs) -> pd.DataFrame:
        points = rule.signal_points(inputs.scores, self.literacy_threshold)
        tier = rule.tier_by_rule(points) if self.method == "rule" else rule.tier_by_bands(inputs.scores)
        return points.assign(risk_tier=tier)

    def save(self, folder: Path) -> None:
        (folder / "tiers.json").write_text(self.model_dump_json())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "tiers.json").read_text())


def _literacy_threshold(inputs: Inputs, settings: Settings) -> float | None:
    if inputs.bank.literacy is None or "literacy_score" not in inputs.scores:
        return None
    chosen = settings.tiers.literacy_threshold
    return lower_tercile(inputs.bank.literacy) if chosen is None else chosen
