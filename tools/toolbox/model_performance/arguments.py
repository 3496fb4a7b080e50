"""The arguments of `model_performance`."""

from typing import Literal

from pydantic import Field

from tools.arguments import Arguments, Where


class ModelPerformance(Arguments):
    model: Literal["churn", "outflow", "amount", "product", "destination", "tiers", "literacy", "voice"] = "churn"
    show: Literal["metrics", "calibration", "lift", "mistakes", "matured"] = Field(
        "metrics", description="matured: how the predictions made since training turned out"
    )
    metric: Literal["accuracy", "precision", "recall", "f1", "roc_auc", "pr_auc", "confusion"] | None = Field(
        None, description="The figure to lead with, if the question names one"
    )
    where: Where = ()
    split_by: str | None = Field(None, description="A column: the figures for each of its groups")
    top_share: float | None = Field(None, gt=0, le=1, description="For lift: the share of the list that is worked")
