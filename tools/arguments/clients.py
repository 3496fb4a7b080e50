"""Arguments of the tools that read the clients."""

from typing import Literal, Self

from pydantic import Field, model_validator

from churn_engine.schema import Strict
from tools.arguments.base import Arguments, Group, Limit, Measure, Where


class Sort(Strict):
    column: str | None = Field(None, description="Leave out to sort groups by the first measure")
    descending: bool = True


class QueryClients(Arguments):
    """Count, sum, average, compare or group the clients of the latest month; with no measures, list or rank them."""

    where: Where = ()
    measures: tuple[Measure, ...] = Field((), max_length=20)
    group_by: tuple[Group, ...] = Field((), max_length=3)
    columns: tuple[str, ...] = Field((), description="Further columns to show in a list")
    sort: Sort | None = None
    limit: Limit = None
    include_leavers: bool = Field(False, description="Keep clients who have left in a ranking by churn risk")


class DescribeData(Arguments):
    """The columns with their meaning, range and blanks, and which models this data supports."""

    columns: tuple[str, ...] = Field((), description="Only these columns")


class ClientProfile(Arguments):
    """One client's details and scores now."""

    client_id: str
    columns: tuple[str, ...] = Field((), description="The columns that the question asks about, if any")


class ClientHistory(Arguments):
    """One client's scores and values month by month."""

    client_id: str
    columns: tuple[str, ...] = ()
    months: int | None = Field(None, ge=1, description="Only the last so many months")


class PortfolioTrend(Arguments):
    """The book or a group over time; the clients who moved most; or the moves between tiers."""

    show: Literal["trend", "movers", "migration"] = "trend"
    measure: Measure | None = Field(
        None,
        description="Default: the mean churn probability. Movers use its column. A trend also takes an activity signal "
        "or, with transactions, external_outflow (money sent to other institutions) or net_flow",
    )
    where: Where = ()
    split_by: str | None = Field(None, description="A category column: one line for each value")
    period: Literal["month", "day"] = "month"
    months: int | None = Field(None, ge=1, description="How far back. Default: all for a trend, else one month")
    direction: Literal["up", "down"] = Field("up", description="Which movers")
    limit: Limit = None

    @model_validator(mode="after")
    def _share_has_its_clients(self) -> Self:
        if self.measure and self.measure.stat == "share" and not self.measure.where:
            raise ValueError("over time, share needs `where`")
        return self


class PriorityList(Arguments):
    """Whom to contact first, without leavers and recently contacted clients."""

    capacity: Limit = None
    where: Where = ()
    reach: bool = Field(False, description="Instead, what lists of several sizes reach, against the largest balances")
