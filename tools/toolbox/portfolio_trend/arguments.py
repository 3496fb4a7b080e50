"""The arguments of `portfolio_trend`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tools.arguments import Arguments, AsStored, Calendar, Limit, Measure, Where


class PortfolioTrend(Arguments):
    show: Literal["trend", "movers", "migration"] = "trend"
    measure: Measure | None = Field(None, description="Default: the mean churn probability. Movers use its column")
    where: Where = ()
    split_by: str | None = Field(None, description="A category column: one line for each value")
    period: Calendar = "month"
    months: int | None = Field(None, ge=1, description="How far back. Default: all for a trend, else one month")
    direction: Literal["up", "down"] = Field("up", description="Which movers")
    limit: Limit = None
    as_stored: AsStored = False

    @model_validator(mode="after")
    def _share_has_its_clients(self) -> Self:
        if self.measure and self.measure.stat == "share" and not self.measure.where:
            raise ValueError("over time, share needs `where`")
        return self
