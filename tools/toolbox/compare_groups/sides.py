"""Who is compared with whom, and on which columns."""

from dataclasses import dataclass, replace

from pydantic import Field

from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import counted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, sql
from tools.analyses.selecting import attributes, left_sql, required_label, tested
from tools.arguments import Arguments, Filter, PeriodText, Where
from tools.query.filters import clients_words, filter_sql, picks_leavers
from tools.query.known import gap_in
from tools.query.operands import is_forecast
from tools.query.periods import Period, first_day
from tools.query.population import Population, before_closing, history, population
from tools.view import View


class CompareGroups(Arguments):
    group: Filter = Field((), description="By default the leavers")
    against: Filter = Field((), description="By default the rest")
    where: Where = ()
    period: PeriodText = None
    columns: tuple[str, ...] = Field((), description="Compare only these")
    months_before: int | None = Field(None, ge=1, le=12, description="Look at leavers in the months before they left")


@dataclass(frozen=True)
class Sides:
    """`inside` is true for the group, false for the others, and blank for neither."""

    people: Population
    inside: Sql
    names: tuple[str, str]
    by_month: bool = False
    when: str = ""


def _is_about_leavers(view: View, group: Filter) -> bool:
    return not group or (len(group) == 1 and picks_leavers(group[0], view.catalog) is True)


def compared_columns(view: View, arguments: CompareGroups) -> list[ProfiledColumn]:
    """What defines a group is no news about it. How often it leaves is, where one row says so."""
    catalog = view.catalog
    defining = [column.name for column in tested(catalog, arguments.group, arguments.against)]
    columns = attributes(catalog, arguments.columns, defining)
    if arguments.columns:
        return columns
    if arguments.months_before:
        settled = ("age", "tenure", "gender")
        return [column for column in columns if column.kind != "category" and column.meaning not in settled]
    is_open = arguments.group and not catalog.is_monthly
    return [*columns, catalog.label] if is_open and catalog.label and catalog.label.name not in defining else columns


def two_sides(view: View, arguments: CompareGroups, columns: list[ProfiledColumn]) -> Sides:
    group, against, where = arguments.group, arguments.against, arguments.where
    of_leavers = _is_about_leavers(view, group)
    used = [*tested(view.catalog, group, against, where), *view.catalog.underlying(arguments.columns)]
    churn = of_leavers or view.catalog.label in used
    if of_leavers:
        required_label(view.catalog)
    people = population(view, where, arguments.period, churn=churn, reads=[column.name for column in used])
    by_month = people.period is not None and (of_leavers or view.catalog.label in tested(view.catalog, group))
    if churn:
        people = before_closing(view, people, columns)
        by_month = by_month and not any(picks_leavers(test, view.catalog) for test in against)
        people = people if by_month else people.each_client_once()
    elif people.period or any(is_forecast(column, view.catalog) for column in used):
        people = people.current()
    catalog = people.catalog
    inside = left_sql(people) if of_leavers else filter_sql(group, catalog)
    if against:
        inside = sql("CASE WHEN {} THEN TRUE WHEN {} THEN FALSE END", inside, filter_sql(against, catalog))
    name = "leavers" if of_leavers else clients_words(group, catalog.unscoped)
    is_stayers = (of_leavers or bool(against)) and all(picks_leavers(test, catalog) is False for test in against)
    others = "stayers" if is_stayers else clients_words(against, catalog.unscoped) if against else "the rest"
    return Sides(people, inside, (name, others), by_month, people.during)


def before_leaving(view: View, arguments: CompareGroups) -> Sides:
    """The period's leavers in their last months as clients, beside those who had not left by its end."""
    if not view.catalog.is_monthly:
        raise Unsupported("This data does not say when clients left. The months before need a month column.")
    is_usual = all(picks_leavers(test, view.catalog) is False for test in arguments.against)
    if not (_is_about_leavers(view, arguments.group) and is_usual):
        raise UserError("The months before leaving compare leavers with stayers. Other conditions can narrow both.")
    required_label(view.catalog)
    leaving, months = population(view, (), arguments.period, churn=True), arguments.months_before or 1
    period = leaving.period or history(view).span
    reach = Period(period.first - months, period.last)
    used = [*tested(view.catalog, arguments.where), *view.catalog.underlying(arguments.columns)]
    if gap := gap_in(view.catalog, used, reach, churn=False):
        raise Unsupported(f"{gap.words}, so the months before leaving cannot be known{leaving.during}.")
    earlier = population(view, arguments.where, reach)
    table = sql(
        f"""(SELECT *, date_diff('month', month, _leaves) AS _before FROM {{}} LEFT JOIN (
        SELECT client_id, min(month) AS _leaves FROM {{}} WHERE _left GROUP BY 1) USING (client_id)
        WHERE _leaves IS NULL OR (_leaves >= {{}} AND _before BETWEEN 1 AND {months}))""",
        *(earlier.table, earlier.table, Sql("?", (first_day(period.first),))),
    )
    people = replace(earlier.over(table), notes=leaving.notes)
    when = f"{leaving.during}, in the {counted(months, 'month').removeprefix('1 ')} before they left"
    return Sides(people, Sql("_before IS NOT NULL"), ("leavers", "stayers"), True, when)
