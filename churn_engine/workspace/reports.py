"""A run's reports, each read at first use. That of a model which the run lacks raises `Unsupported`, with why."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, cast

from churn_engine.data.report import DataReport
from churn_engine.evaluation.drift import Drift
from churn_engine.reports.cascade import CascadeReport
from churn_engine.reports.churn import ChurnReport, CrmReport, ModelReport
from churn_engine.reports.tiers import LiteracyReport, TierReport, VoiceReport
from churn_engine.stage import source_among


class Reports:
    def __init__(self, read: Callable[[str], dict[str, Any]], stages: Collection[str]) -> None:
        self._read = read
        self._stages = stages

    @cached_property
    def data(self) -> DataReport:
        return DataReport.model_validate(self._read("data"))

    @cached_property
    def drift(self) -> Drift:
        return Drift.model_validate(self._read("drift"))

    @cached_property
    def churn(self) -> ChurnReport:
        return ChurnReport.model_validate(self._read("churn"))

    @cached_property
    def crm(self) -> CrmReport:
        return CrmReport.model_validate(self._read("crm"))

    @property
    def in_use(self) -> ModelReport:
        """That of the model which gives the churn probability."""
        return cast(ModelReport, getattr(self, source_among(self._stages).stage))

    @cached_property
    def cascade(self) -> CascadeReport:
        return CascadeReport.model_validate(self._read("cascade"))

    @cached_property
    def tiers(self) -> TierReport:
        return TierReport.model_validate(self._read("tiers"))

    @cached_property
    def literacy(self) -> LiteracyReport:
        return LiteracyReport.model_validate(self._read("literacy"))

    @cached_property
    def voice(self) -> VoiceReport:
        return VoiceReport.model_validate(self._read("voice"))
