"""The arguments of `query_clients`, and what those that an earlier release logged mean today."""

from typing import Any, Literal

from pydantic import Field

from churn_engine.schema import Strict
from tools.access.catalog import CHURN_SCORES
from tools.arguments import MAX_ROWS, Arguments, AsStored, Group, Limit, Measure, Where
from tools.query.bands import even_edges
from tools.tool import Upgrade
from tools.view import View

ChartKind = Literal["bar", "line", "histogram", "box", "scatter", "heatmap"]


class Sort(Strict):
    column: str | None = Field(None, description="Leave out to sort groups by the first measure")
    descending: bool = True
    skip: int = Field(0, ge=0, le=MAX_ROWS, description="The second highest is skip 1, limit 1")
    percent: float | None = Field(None, gt=0, le=100, description="Keep this top percent")
    per: str | None = Field(None, description="Rank and cut within each value of this column")


class Having(Strict):
    """A test that a group must pass. Rates are fractions."""

    measure: Measure
    op: Literal["=", "!=", "<", "<=", ">", ">="]
    value: float | Literal["overall"]


class QueryClients(Arguments):
    where: Where = ()
    period: str | None = Field(
        None,
        description="2025-10, 2025-Q4, 2025, Q3, March, 2025-10..2025-12, since 2025-03, last 6 months, last quarter, "
        "this year, all. Default: 12 months for leavers and flows, else the latest month",
    )
    measures: tuple[Measure, ...] = Field((), max_length=20)
    group_by: tuple[Group, ...] = Field((), max_length=3)
    having: tuple[Having, ...] = Field((), max_length=5)
    columns: tuple[str, ...] = Field((), description="Further columns of a list; or those of a histogram, box, scatter")
    sort: Sort | None = None
    limit: Limit = None
    chart: ChartKind | None = None
    allow_for: tuple[str, ...] = Field(
        (), max_length=20, description="Columns to hold equal in a split of churn. Default, or [all]: the other inputs"
    )
    include_leavers: bool = Field(False, description="Keep clients who have left in figures of risk")
    as_stored: AsStored = False

    @property
    def drawn(self) -> tuple[str, ...]:
        """The columns of a chart, which its measures may also name."""
        measured = (name for measure in self.measures for name in (measure.column, measure.other_column) if name)
        return self.columns or tuple(dict.fromkeys(measured))


def _as_in_first_release(view: View, logged: dict[str, Any]) -> dict[str, Any]:
    """It read the latest month as stored, cut even bands, and left out leavers only from a ranking by churn risk."""
    ranked = (logged.get("sort") or {}).get("column") or ""
    is_list = not (logged.get("measures") or logged.get("group_by"))
    by_risk = is_list and ranked.casefold() in (*CHURN_SCORES, "risk_tier")
    groups = [_with_even_bands(view, group) for group in logged.get("group_by", ())]
    return {"include_leavers": not by_risk, **logged, "group_by": groups, "as_stored": True}


def _with_even_bands(view: View, logged: dict[str, Any]) -> dict[str, Any]:
    group = Group.model_validate(logged)
    if group.column is None or group.bands or (column := view.catalog[group.column]).kind != "number":
        return logged
    by_value = group.bands is None and column.whole_numbers and (column.maximum or 0) - (column.minimum or 0) <= 100
    return {**logged, "every": 1} if by_value else {**logged, "bands": even_edges(column)}


UPGRADES = [Upgrade("0.1.0", _as_in_first_release, retired=(r"95% interval of .*",))]
