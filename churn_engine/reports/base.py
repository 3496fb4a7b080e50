"""What the reports share."""

from typing import Any

from pydantic import ConfigDict

from churn_engine.schema import Strict

Interval = tuple[float, float]
CurvePoint = dict[str, int | float | None]  # a row of `lift_table` or of `calibration_bins`


class Report(Strict):
    """Runs never change, so a field that is added later needs a default."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


class ClassFigures(Report):
    precision: float | None
    recall: float | None
    f1: float | None
    support: int


class Confusion(Report):
    true_negative: int
    false_positive: int
    false_negative: int
    true_positive: int


class Metrics(Report):
    """One model's probabilities against what happened. A figure is None where it is undefined."""

    name: Any  # of the model, or of the group of clients
    rows: int
    positives: int
    base_rate: float
    roc_auc: float | None
    pr_auc: float | None
    brier: float | None
    calibration_error: float | None
    threshold: float
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    confusion: Confusion
    classes: dict[str, ClassFigures]  # "negative" and "positive"
    intervals: dict[str, Interval]  # 95%

    def figure(self, name: str) -> float | None:
        """The one that a question names."""
        value: float | None = getattr(self, name)
        return value
