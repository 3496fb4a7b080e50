"""The tool that says how leavers, or any group, differ from the others."""

from typing import Any

from churn_engine.analysis import differences
from churn_engine.analysis.differences import Comparison, Difference
from churn_engine.analysis.rows import Rows
from churn_engine.errors import UserError
from churn_engine.wording import SMALL_GROUP, Format, bulleted, capitalised, format_of, formatted, sentences
from tools.access.sql import Sql
from tools.analyses.selecting import rows_of
from tools.analyses.words import rule_text, rule_words
from tools.evidence import Chart, Finding
from tools.query.filters import among_words, clients_words, qualifier
from tools.query.population import EMPTIED, typical_clients
from tools.query.tables import Heading, table
from tools.tool import tool
from tools.toolbox.compare_groups.sides import CompareGroups, Sides, before_leaving, compared_columns, two_sides
from tools.view import View

LINES = 4
TYPICAL_CLIENTS = 5000
METHOD = (
    "These are observed differences, not causes and not the model's view. Effect size is the gap in standard "
    "deviations: 0.2 is small and 0.8 large. The gap's ends are its 95% interval. “Beyond chance” allows for the "
    "number of comparisons."
)
SAME_MONTHS = "The others are taken from the same calendar months, so that a season or a trend makes no difference."


@tool("What do leavers have in common?", "What did leavers do in the 3 months before they left?")
def compare_groups(view: View, arguments: CompareGroups) -> list[Finding]:
    """What leavers have in common, or how any group differs from another: observed gaps, ranked by size."""
    columns = compared_columns(view, arguments)
    sides = before_leaving(view, arguments) if arguments.months_before else two_sides(view, arguments, columns)
    more = {"_before": Sql("_before")} if arguments.months_before else {}
    rows = rows_of(view, sides.people, columns, _inside=sides.inside, **more)
    numbers = [column for column in columns if column.kind == "number"]
    result = differences.compare_groups(
        rows,
        "_inside",
        [column.name for column in columns],
        client="client_id" if arguments.months_before or (sides.by_month and arguments.group) else None,
        month="month" if sides.by_month else None,
        typical=rows_of(view, typical_clients(view, numbers, TYPICAL_CLIENTS), numbers),
    )
    if not result.differences:
        raise UserError(
            f"There is too little to compare{qualifier(arguments.where, sides.people.catalog)}{sides.when}: "
            f"{sides.names[0]} number {result.clients:,}, and {sides.names[1]} {result.other_clients:,}. "
            "Widen the conditions, or choose other columns."
        )
    real = [gap for gap in result.differences if gap.is_real]
    listed_first = result.differences if arguments.columns else real
    findings = [_answer(view, sides, result, listed_first)]
    if arguments.months_before and listed_first:
        findings.append(_course(view, rows, [gap.column for gap in listed_first[:LINES]]))
    if others := result.differences[len(listed_first) :]:
        findings.append(_table(view, sides, others, title="No clear difference", detail=True))
    return findings


def _answer(view: View, sides: Sides, result: Comparison, rows: list[Difference]) -> Finding:
    people, (name, others) = sides.people, sides.names
    among = f" among {clients_words(people.where, people.catalog)}" if people.where else people.catalog.scope
    who = f"the {result.clients:,} {name}{among}{sides.when}{',' if ',' in sides.when else ''}"
    real = [gap for gap in rows if gap.is_real]
    lines = [_line(view, gap, sides.names) for gap in rows[:LINES]]
    if real:
        lead = bulleted(f"{capitalised(who)} differ from {others} {'most in' if len(lines) > 1 else 'in'}:", lines)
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
        summary=sentences(lead, "With so few clients, only a large gap can show." if is_small else "", *people.notes),
        understood=f"how {name}{among}{sides.when} differ from {others}",
        chart=Chart(kind="bar", x="trait", y=["effect"]) if rows else None,
        notes=[f"{capitalised(name)}: {result.clients:,}. {capitalised(others)}: {result.other_clients:,}.", *notes],
        next_questions=_next_questions(view, sides, real),
    )


def _trait(view: View, gap: Difference) -> tuple[str, str]:
    """As evidence holds it, and in words."""
    column = view.catalog[gap.column]
    if gap.trait is None:
        return column.name, column.title
    return rule_text((gap.trait,), view.catalog), rule_words((gap.trait,), view.catalog)


def _form(view: View, gap: Difference) -> Format:
    return "percent" if gap.trait else format_of(view.catalog[gap.column])


def _figure(value: float, form: Format) -> str:
    """A mean needs no decimals beyond its third digit."""
    rounded = float(f"{value:.3g}") if abs(value) < 1000 else round(value)
    return formatted(rounded if form == "number" else value, form)


def _line(view: View, gap: Difference, names: tuple[str, str]) -> str:
    group, others = (_figure(value, _form(view, gap)) for value in (gap.group, gap.others))
    if gap.trait is None:
        group += " on average"
    elif names == ("leavers", "stayers"):
        group, others = f"{group} of leavers", f"{others} of stayers"
    return f"{_trait(view, gap)[1]}: {group}, against {others}{'' if gap.is_real else ' (no clear difference)'}"


def _table(view: View, sides: Sides, found: list[Difference], **fields: Any) -> Finding:
    headings = [
        Heading("trait", "trait", "text"),
        Heading("group", sides.names[0], "number"),
        Heading("others", sides.names[1], "number"),
        Heading("low", "gap, at least", "number"),
        Heading("high", "gap, at most", "number"),
        Heading("effect", "effect size", "number"),
        Heading("is_real", "beyond chance", "text"),
    ]
    rows = [[_trait(view, gap)[0], gap.group, gap.others, *gap.interval, gap.effect, gap.is_real] for gap in found]
    # Each row has its own unit, so its figures are shown through labels.
    labels = {"trait": {raw: capitalised(words) for raw, words in (_trait(view, gap) for gap in found)}}
    for gap in found:
        form = _form(view, gap)
        for key, figure in zip(("group", "others", "low", "high"), (gap.group, gap.others, *gap.interval), strict=True):
            is_gap = key in ("low", "high") and form == "percent"
            labels.setdefault(key, {})[str(figure)] = _figure(figure, "points" if is_gap else form)
    return table(headings, rows, labels=labels, **fields)


def _course(view: View, rows: Rows, names: list[str]) -> Finding:
    """The leading columns in each of the months before leaving."""
    numbers = [name for name in names if view.catalog[name].kind != "category"]
    headings = [Heading("column", "column", "text"), Heading("month", "months to leaving", "count")]
    headings += [Heading("group", "leavers", "number"), Heading("others", "stayers", "number")]
    course = differences.lead_up(rows, "_before", "month", numbers)
    cells = [[name, -int(before), *means] for name, before, *means in course.itertuples(index=False)]
    titles = {name: capitalised(view.catalog[name].title) for name in numbers}
    return table(headings, cells, title="Month by month before leaving", labels={"column": titles})


def _next_questions(view: View, sides: Sides, real: list[Difference]) -> list[str]:
    people, (name, _) = sides.people, sides.names
    among = among_words(people.where, people.catalog)
    columns = [column for gap in real if (column := view.catalog[gap.column]).role != "label"]
    if name != "leavers":
        return [f"What is the churn rate of {name}?", f"Where are the pockets of high churn among {name}?"]
    questions = [f"What is the churn rate by {column.title}{among}?" for column in columns[:1]]
    questions.append(f"Where are the pockets of high churn{among}?")
    if people.period and sides.when == people.during:
        return [*questions, "What did leavers do in the 3 months before they left?"]
    return [*questions, f"How many leavers should we expect{among}?"]
