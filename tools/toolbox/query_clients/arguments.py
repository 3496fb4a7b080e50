"""The arguments of `query_clients`."""

from pydantic import Field

from churn_engine.schema import Strict
from tools.arguments import Arguments, Group, Limit, Measure, Where


class Sort(Strict):
    column: str | None = Field(None, description="Leave out to sort groups by the first measure")
    descending: bool = True


class QueryClients(Arguments):
    where: Where = ()
    measures: tuple[Measure, ...] = Field((), max_length=20)
    group_by: tuple[Group, ...] = Field((), max_length=3)
    columns: tuple[str, ...] = Field((), description="Further columns to show in a list")
    sort: Sort | None = None
    limit: Limit = None
    include_leavers: bool = Field(False, description="Keep clients who have left in a ranking by churn risk")
