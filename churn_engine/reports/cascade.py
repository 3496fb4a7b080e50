"""The report of the outflow cascade: each stage on the test rows, beside a one-line rule."""

from pydantic import Field

from churn_engine.reports.base import ClassFigures, Confusion, CurvePoint, Interval, Report
from churn_engine.schema import Unit
from churn_engine.wording import Format

Figures = dict[str, float | None]  # by the keys of `CascadeReport.metrics`


class Metric(Report):
    title: str
    unit: Unit | None

    @property
    def format(self) -> Format:
        formats: dict[Unit | None, Format] = {"rate": "percent", "money": "count", None: "metric"}
        return formats[self.unit]


class GroupFigures(Report):
    title: str
    rows: int
    model: Figures
    rule: Figures


class OutflowDetails(Report):
    lift: list[CurvePoint]
    calibration: list[CurvePoint]
    confusion: Confusion
    intervals: dict[str, Interval]
    pr_auc: Figures  # on the training, validation and test rows


class NamedClass(ClassFigures):
    name: str = Field(alias="class")


class ConfusionCell(Report):
    actual: str
    predicted: str
    rows: int


class ClassDetails(Report):
    classes: list[NamedClass]
    confusion: list[ConfusionCell]
    intervals: dict[str, Interval] = {}
    forms: dict[str, Figures] = {}  # each of a choice's two forms alone
    paper_share: float | None = None


class StageReport(Report):
    title: str
    rule: str
    groups: dict[str, GroupFigures]

    @property
    def overall(self) -> GroupFigures:
        return self.groups["all"]


class OutflowReport(StageReport):
    details: OutflowDetails


class LaterStageReport(StageReport):
    details: ClassDetails


class Stages(Report):
    outflow: OutflowReport
    amount: LaterStageReport | None = None
    product: LaterStageReport | None = None
    destination: LaterStageReport | None = None

    @property
    def later(self) -> dict[str, LaterStageReport]:
        """Those that were built, by name."""
        return {name: stage for name, stage in self if isinstance(stage, LaterStageReport)}


class Extent(Report):
    first: str = Field(alias="from")
    last: str = Field(alias="to")
    rows: int
    outflows: int


class Gain(Report):
    title: str
    gain: float


class CascadeReport(Report):
    horizon_days: int
    threshold: float
    features: int
    split: dict[str, Extent]  # "train", "validation" and "test"
    metrics: dict[str, Metric]
    not_built: dict[str, str]  # why, by stage
    stages: Stages
    parameters: dict[str, dict[str, str | int | float] | None]
    drivers: list[Gain]
