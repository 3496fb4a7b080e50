"""The reports of the two models that can give the churn probability."""

from churn_engine.reports.base import CurvePoint, Metrics, Report


class Evaluation(Report):
    by_time: bool
    description: str


class ModelReport(Report):
    """How a churn probability did on held-out rows."""

    threshold: float
    evaluation: Evaluation
    metrics: Metrics
    calibration: list[CurvePoint]
    lift: list[CurvePoint]

    @property
    def lacks_skill(self) -> bool:
        """Whether the 95% interval of the ROC-AUC reaches down to chance."""
        return self.metrics.intervals["roc_auc"][0] <= 0.5


class Segment(Report):
    name: str
    description: str
    rows: int
    churn_rate: float | None
    intercept: float
    scale: float
    weights: dict[str, float]  # by agent
    influence: dict[str, float]  # by term


class ChurnReport(ModelReport):
    form: str
    horizon_months: int | None  # None where the label has no date
    base_rate: float
    training_rows: int
    inputs_offered: int
    inputs: dict[str, list[str]]  # the titles of those in use, by domain
    segmented_by: list[str]
    segments: list[Segment]
    influence: dict[str, float]
    segments_differ: bool
    cautions: list[str] = []
    agents: list[Metrics]
    baselines: list[Metrics]


class CrmReport(ModelReport):
    inputs: dict[str, str]  # the title of each one in use
