"""The tool that says how leavers, or any group, differ from the others."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from churn_engine.analysis import differences, rules
from churn_engine.analysis.differences import Comparison, Difference
from churn_engine.analysis.rows import Rows
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import SMALL_GROUP, Format, bulleted, capitalised, counted, format_of, sentences, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.analyses.selecting import attributes, before_closing, left_sql, required_label, rows_of, tested
from tools.analyses.words import Heading, rule_text, rule_words, table
from tools.arguments import Arguments, Filter, PeriodText, Where
from tools.evidence import Chart, Finding
from tools.filters import clients_words, filter_sql, qualifier
from tools.query.operands import is_forecast
from tools.query.periods import Period, first_day
from tools.query.population import EMPTIED, Population, history, population
from tools.query.question import picks_leavers
from tools.sql import Sql, sql
from tools.tool import tool
from tools.view import View

LINES = 4
METHOD = (
    "These are observed differences, not causes and not the model's view. Effect size is the gap in standard "
    "deviations: 0.2 is small and 0.8 large. “Beyond chance” allows for the number of comparisons."
)
SAME_MONTHS = "The others are taken from the same calendar months, so that a season or a trend makes no difference."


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


@tool("What do leavers have in common?", "What did leavers do in the 3 months before they left?")
def compare_groups(view: View, arguments: CompareGroups) -> list[Finding]:
    """What leavers have in common, or how any group differs from another: observed gaps, ranked by size."""
    columns = _columns(view, arguments)
    sides = _lead_up(view, arguments) if arguments.months_before else _sides(view, arguments, columns)
    more = {"_before": Sql("_before")} if arguments.months_before else {}
    rows = rows_of(view, sides.people, columns, _inside=sides.inside, **more)
    result = differences.compare_groups(
        rows,
        "_inside",
        [column.name for column in columns],
        client="client_id" if arguments.months_before or (sides.by_month and arguments.group) else None,
        month="month" if sides.by_month else None,
    )
    if not result.differences:
        raise UserError(
            f"There is too little to compare{qualifier(arguments.where, sides.people.catalog)}{sides.when}: "
            f"{sides.names[0]} number {result.clients:,}, and {sides.names[1]} {result.other_clients:,}. "
            "Widen the conditions, or choose other columns."
        )
    real = [own for own in result.differences if own.is_real]
    listed_first = result.differences if arguments.columns else real
    findings = [_answer(view, sides, result, listed_first)]
    if arguments.months_before and listed_first:
        findings.append(_course(view, rows, [own.column for own in listed_first[:LINES]]))
    if others := result.differences[len(listed_first) :]:
        findings.append(_table(view, sides, others, title="No clear difference", detail=True))
    return findings


def _is_about_leavers(view: View, group: Filter) -> bool:
    return not group or (len(group) == 1 and picks_leavers(group[0], view.catalog) is True)


def _columns(view: View, arguments: CompareGroups) -> list[ProfiledColumn]:
    """What defines a group is no news about it. How often it leaves is, where one row says so."""
    catalog = view.catalog
    defining = [column.name for column in tested(catalog, arguments.group, arguments.against)]
    columns = attributes(catalog, arguments.columns, defining)
    if arguments.columns:
        return columns
    if arguments.months_before:
        return [own for own in columns if own.kind != "category" and own.meaning not in ("age", "tenure", "gender")]
    is_open = arguments.group and not catalog.with_role("month")
    return [*columns, catalog.label] if is_open and catalog.label and catalog.label.name not in defining else columns


def _sides(view: View, arguments: CompareGroups, columns: list[ProfiledColumn]) -> Sides:
    group, against, where = arguments.group, arguments.against, arguments.where
    of_leavers = _is_about_leavers(view, group)
    used = [*tested(view.catalog, group, against, where), *view.catalog.underlying(arguments.columns)]
    churn = of_leavers or view.catalog.label in used
    if of_leavers:
        required_label(view.catalog)
    people = population(view, where, arguments.period, churn=churn)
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
    others = clients_words(against, catalog.unscoped) if against else "stayers" if of_leavers else "the rest"
    return Sides(people, inside, (name, others), by_month, people.during)


def _lead_up(view: View, arguments: CompareGroups) -> Sides:
    """The period's leavers in their last months as clients, beside those who had not left by its end."""
    if not view.catalog.with_role("month"):
        raise Unsupported("This data does not say when clients left. The months before need a month column.")
    is_usual = all(picks_leavers(test, view.catalog) is False for test in arguments.against)
    if not (_is_about_leavers(view, arguments.group) and is_usual):
        raise UserError("months_before compares leavers with stayers. Give other conditions under where.")
    required_label(view.catalog)
    leaving, months = population(view, (), arguments.period, churn=True), arguments.months_before or 1
    period = leaving.period or history(view).span
    earlier = population(view, arguments.where, Period(period.first - months, period.last))
    table = sql(
        f"""(SELECT *, date_diff('month', month, _leaves) AS _before FROM {{}} LEFT JOIN (
        SELECT client_id, min(month) AS _leaves FROM {{}} WHERE _left GROUP BY 1) USING (client_id)
        WHERE _leaves IS NULL OR (_leaves >= {{}} AND _before BETWEEN 1 AND {months}))""",
        *(earlier.table, earlier.table, Sql("?", (first_day(period.first),))),
    )
    people = replace(earlier, table=table, catalog=earlier.catalog.of(table), notes=leaving.notes)
    when = f"{leaving.during}, in the {counted(months, 'month').removeprefix('1 ')} before they left"
    return Sides(people, Sql("_before IS NOT NULL"), ("leavers", "stayers"), True, when)


def _answer(view: View, sides: Sides, result: Comparison, rows: list[Difference]) -> Finding:
    people, (name, others) = sides.people, sides.names
    among = f" among {clients_words(people.where, people.catalog)}" if people.where else people.catalog.scope
    who = f"the {result.clients:,} {name}{among}{sides.when}{',' if ',' in sides.when else ''}"
    real = [own for own in rows if own.is_real]
    lines = [_line(view, own, name) for own in rows[:LINES]]
    if real:
        lead = bulleted(f"{capitalised(who)} differ from {others} {'most ' * (len(lines) > 1)}in:", lines)
    else:
        lead = bulleted(f"{capitalised(who)} do not differ from {others} by more than chance would give.", lines)
    is_small = min(result.clients, result.other_clients) < SMALL_GROUP
    notes = [METHOD, SAME_MONTHS] if sides.by_month else [METHOD]
    if name == "leavers" and people.period and sides.when == people.during and people.catalog.meaning("balance"):
        notes.append(EMPTIED)
    return _table(
        view,
        sides,
        rows,
        title=f"{capitalised(name)} against {others}",
        summary=sentences(lead, "With so few clients, only a large gap can show." * is_small, *people.notes),
        understood=f"how {name}{among}{sides.when} differ from {others}",
        chart=Chart(kind="bar", x="trait", y=["effect"]) if rows else None,
        notes=[f"{capitalised(name)}: {result.clients:,}. {capitalised(others)}: {result.other_clients:,}.", *notes],
        next_questions=_next_questions(view, sides, real),
    )


def _trait(view: View, own: Difference) -> tuple[str, str]:
    """As evidence holds it, and in words."""
    column = view.catalog[own.column]
    if own.is_blank:
        return f"{column.name} missing", f"clients whose {column.title} is blank"
    if own.value is None:
        return column.name, column.title
    test = rules.Condition(column.name, among=(own.value,))
    return rule_text((test,), view.catalog), rule_words((test,), view.catalog)


def _form(view: View, own: Difference) -> Format:
    return "percent" if own.is_share else format_of(view.catalog[own.column])


def _figure(value: float, form: Format) -> str:
    """A mean needs no decimals beyond its third digit."""
    rounded = float(f"{value:.3g}") if abs(value) < 1000 else round(value)
    return shown(rounded if form == "number" else value, form)


def _line(view: View, own: Difference, name: str) -> str:
    group, others = (_figure(value, _form(view, own)) for value in (own.group, own.others))
    average, doubt = (
        (" of leavers" if name == "leavers" else " of them") if own.is_share else " on average",
        "" if own.is_real else " (no clear difference)",
    )
    return f"{_trait(view, own)[1]}: {group}{average}, against {others}{doubt}"


def _table(view: View, sides: Sides, found: list[Difference], **fields: Any) -> Finding:
    headings = [
        Heading("trait", "trait", "text"),
        Heading("group", sides.names[0], "number"),
        Heading("others", sides.names[1], "number"),
        Heading("low", "gap, 95% from", "number"),
        Heading("high", "to", "number"),
        Heading("effect", "effect size", "number"),
        Heading("is_real", "beyond chance", "text"),
    ]
    rows = [[_trait(view, own)[0], own.group, own.others, *own.interval, own.effect, own.is_real] for own in found]
    # Each row has its own unit, so its figures are shown through labels.
    labels = {"trait": {raw: capitalised(words) for raw, words in (_trait(view, own) for own in found)}}
    for at, key in enumerate(("group", "others", "low", "high"), start=1):
        labels[key] = {str(row[at]): _figure(row[at], _form(view, own)) for row, own in zip(rows, found, strict=True)}
    return table(headings, rows, labels=labels, **fields)


def _course(view: View, rows: Rows, names: list[str]) -> Finding:
    """The leading columns in each of the months before leaving."""
    numbers = [name for name in names if view.catalog[name].kind != "category"]
    headings = [
        Heading("column", "column", "text"),
        Heading("month", "months to leaving", "count"),
        Heading("group", "leavers", "number"),
        Heading("others", "stayers", "number"),
    ]
    course = differences.lead_up(rows, "_before", "month", numbers)
    cells = [[name, -int(before), *means] for name, before, *means in course.itertuples(index=False)]
    titles = {name: capitalised(view.catalog[name].title) for name in numbers}
    return table(headings, cells, title="Month by month before leaving", labels={"column": titles})


def _next_questions(view: View, sides: Sides, real: list[Difference]) -> list[str]:
    people, (name, _) = sides.people, sides.names
    among = f" among {clients_words(people.where, people.catalog.unscoped)}" if people.where else ""
    columns = [column for own in real if (column := view.catalog[own.column]).role != "label"]
    if name != "leavers":
        return [f"What is the churn rate of {name}?", f"Find the pockets of high churn among {name}"]
    questions = [f"What is the churn rate by {column.title}{among}?" for column in columns[:1]]
    questions.append(f"Find the pockets of high churn{among}")
    if people.period and sides.when == people.during:
        return [*questions, "What did leavers do in the 3 months before they left?"]
    return [*questions, f"How many leavers should we expect{among}?"]
