"""The tool that says why a figure moved between two periods, and where."""

from pydantic import Field

from churn_engine.analysis import change as engine
from churn_engine.errors import Unsupported
from churn_engine.wording import listed
from tools.access.sql import Sql
from tools.analyses.selecting import attributes, rows_of, tested
from tools.arguments import Arguments, Measure, PeriodText, Where
from tools.evidence import Finding
from tools.query.periods import Period, parse_period, parse_periods
from tools.query.population import DRAW, Population, before_closing, history
from tools.query.sources import source_rows
from tools.query.time_series import full_catalog
from tools.tool import tool
from tools.toolbox.explain_change.answer import ChangeAnswer, Span
from tools.toolbox.explain_change.figures import Figure, figure_of, is_about_leavers, without_leaving
from tools.view import View


class ExplainChange(Arguments):
    measure: Measure | None = Field(None, description="By default the churn rate")
    where: Where = ()
    period: PeriodText = None
    against: PeriodText = None
    columns: tuple[str, ...] = Field((), description="Search only these")


@tool("Why did churn go up last quarter, and where?", needs=lambda view: view.catalog.is_monthly)
def explain_change(view: View, arguments: ExplainChange) -> list[Finding]:
    """Why a figure moved between two periods (by default last quarter and the one before), and in which groups."""
    if not view.catalog.is_monthly:
        raise Unsupported("This data has one row per client. Explaining a change needs a row per client and month.")
    measure = arguments.measure
    catalog = full_catalog(view)
    figure = figure_of(measure, arguments.where, catalog)

    choosing = tested(catalog, arguments.where, measure.where if measure else ())

    def over(period: Period) -> Population:
        return source_rows(
            view,
            without_leaving(arguments.where, catalog),
            period,
            measured=[measure.column] if measure and measure.column else [],
            tested=[*(column.name for column in choosing), *arguments.columns],
            churn=is_about_leavers(measure, arguments.where, catalog),
        )

    before, after = (_covered(over(period), figure) for period in _periods(view, arguments, figure))
    people = over(Period(min(before.period.first, after.period.first) - 12, max(before.period.last, after.period.last)))
    measured = catalog.underlying([measure.column] if measure and measure.column else [])
    # Held against themselves, new clients always rise from nothing, and a figure always explains itself.
    idle = [] if figure.once else [column.name for column in (*measured, catalog.meaning("tenure")) if column]
    columns = attributes(view.catalog, arguments.columns, idle)
    if figure.of_leavers:
        people = before_closing(view, people, [*columns, *measured])
    elif figure.is_stock:
        people = people.only(Sql("NOT _left"))
    rows = rows_of(view, people, columns, _value=figure.value, _spot=Sql(DRAW if figure.once else "0"))
    change = engine.explain_change(
        rows,
        "_value",
        before.ends,
        after.ends,
        [column.name for column in columns],
        total=figure.total,
        once=figure.once,
        spot="_spot",
        seed=view.manifest.settings.seed,
    )
    answer = ChangeAnswer(view, people, figure, before, after, change)
    return answer.findings(f", by {listed(column.title for column in columns)}" if arguments.columns else "")


def _periods(view: View, arguments: ExplainChange, figure: Figure) -> list[Period]:
    record = history(view)
    as_of = view.manifest.as_of or record.span.end
    if arguments.period and arguments.against:
        return parse_periods((arguments.against, arguments.period), as_of)
    after = parse_period(arguments.period or "last quarter", as_of)
    if arguments.period is None and (figure.is_stock or not record.months_in(after.before())):
        last = record.months[-2 if record.unrecorded and figure.of_leavers else -1]
        after = Period(last - record.step + 1, last)
    return [parse_period(arguments.against, as_of) if arguments.against else after.before(), after]


def _covered(people: Population, figure: Figure) -> Span:
    last = people.on_record[-1]
    if figure.is_stock:
        return Span(Period(last, last), 1, ())
    return Span(people.period or Period(last, last), people.months, people.notes)
