"""Arguments of the tools that read the models."""

from typing import Literal

from pydantic import Field

from churn_engine.schema import Scalar, Strict
from tools.arguments.base import Arguments, Limit, Where


class TriadScore(Arguments):
    """One client's three agent scores, their segment's weights and the fused churn probability."""

    client_id: str


class SegmentWeights(Arguments):
    """The segments, and each agent's fusion weight and influence in each."""


class CascadePrediction(Arguments):
    """Whether one client's money will leave for another institution, how much, from which product and to whom."""

    client_id: str


class RiskTier(Arguments):
    """One client's risk tier, and the rule, values and thresholds that gave it."""

    client_id: str


class ExplainScore(Arguments):
    """The reasons for one client's churn score, raising and lowering."""

    client_id: str
    limit: Limit = None


class TopDrivers(Arguments):
    """Which inputs matter most to the churn score for the book or a group, and the strongest interactions."""

    where: Where = ()
    columns: tuple[str, ...] = Field((), description="Inputs whose rank and effect the question asks about")
    least: bool = Field(False, description="Start from the inputs that matter least")
    limit: Limit = None


class Change(Strict):
    column: str
    op: Literal["set", "add", "multiply"] = "set"
    value: Scalar


class WhatIf(Arguments):
    """Score a client or a group again with changed inputs. With no changes: the least change that lowers a score."""

    client_id: str | None = None
    where: Where = ()
    changes: tuple[Change, ...] = ()


class ModelPerformance(Arguments):
    """Held-out metrics, baselines, lift and calibration, overall or for a group, and where a model is often wrong."""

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


class FairnessReport(Arguments):
    """Flag rates, errors and calibration by group."""

    columns: tuple[str, ...] = Field((), description="Default: gender, age, region and income, where present")
    model: Literal["churn", "outflow"] = "churn"


class DriftReport(Arguments):
    """How far today's inputs and scores have moved from those at training."""

    columns: tuple[str, ...] = ()
