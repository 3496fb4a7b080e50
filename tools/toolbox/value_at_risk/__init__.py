"""The tool that puts leavers in money: lost, at risk, or still to come from those who stay."""

from dataclasses import replace

from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import formatted, listed, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql
from tools.analyses.selecting import months_covered, required_label, revenue_column, value_column
from tools.evidence import Finding
from tools.query.filters import picks_leavers
from tools.query.groups import grouping_names
from tools.query.known import gap_in
from tools.query.leaving_dates import left_during
from tools.query.population import EMPTIED, before_closing, population
from tools.query.tables import Heading
from tools.tool import has_model, tool
from tools.toolbox.value_at_risk.book import NO_VALUE, Book, ValueAtRisk
from tools.toolbox.value_at_risk.forecasts import forecast, lifetime
from tools.view import View

LOSSES = "count(*) AS clients, if(count(*) = 0, 0, sum(v)) AS lost, median(v) AS median, count(*) - count(v) AS blank"


@tool(
    "How much money is at risk?",
    "How much balance did we lose?",
    "How many leavers should we expect?",
    needs=has_model("churn"),
)
def value_at_risk(view: View, arguments: ValueAtRisk) -> list[Finding]:
    """Money lost to leavers, money at risk, leavers to expect or lifetime value, with ranges."""
    lead = arguments.lead
    if arguments.period and lead != "lost":
        raise UserError("A forecast starts from today's clients. Say how many months ahead, or ask what was lost then.")
    if arguments.months_ahead and lead not in ("at_risk", "leavers"):
        raise UserError("Only the money at risk and the leavers to expect look some months ahead.")
    if arguments.save_rate and lead == "lifetime_value":
        raise UserError("A cut in churn applies to the money lost or at risk, not to lifetime value.")
    value = _value(view, arguments)
    if arguments.margin and value is None and lead != "lifetime_value":
        raise UserError(f"{NO_VALUE} A margin needs one.")
    where = tuple(test for test in arguments.where if picks_leavers(test, view.catalog) is not (lead == "lost"))
    if during := left_during(view, arguments.period):
        where, arguments = (*where, during), arguments.model_copy(update={"period": None})
    reads = grouping_names([arguments.group] if arguments.group else [])
    people = population(view, where, arguments.period, churn=lead == "lost", reads=reads)
    if lead == "lost":
        required_label(view.catalog)
        return _lost(Book(view, before_closing(view, people, [value] if value else []).leavers(), value, arguments))
    view.require("churn")
    book = Book(view, people.current(), value, arguments)
    return lifetime(book) if lead == "lifetime_value" else forecast(book)


def _value(view: View, arguments: ValueAtRisk) -> ProfiledColumn | None:
    catalog, name = view.catalog, arguments.value
    if name is None:
        wants_revenue = arguments.lead == "lifetime_value" and not (arguments.margin and catalog.meaning("balance"))
        return (revenue_column(catalog) if wants_revenue else None) or value_column(catalog)
    if name.casefold() != "revenue" or name in catalog:
        return catalog[name]
    if found := revenue_column(catalog):
        return found
    amounts = listed((column.title for column in catalog if column.unit == "money" and column.role != "score"), "or")
    raise Unsupported(f"This data has no revenue column. {f'Ask for {amounts}' if amounts else 'Add one'} instead.")


def _lost(book: Book) -> list[Finding]:
    people, value = book.people, book.value
    whole = book.rows(Sql("0")).get(f"SELECT {LOSSES}").iloc[0]
    region = people.catalog.meaning("region")
    split = book.split("month" if people.months > 1 else region.name if region else None)
    parts = (split, book.rows(split.key).get(f"SELECT kind, {LOSSES} GROUP BY 1").set_index("kind")) if split else None
    headings, summary = [Heading("clients", "leavers", "count")], f"{book.who(whole['clients'])} left{people.during}"
    gap = gap_in(people.catalog, [value], people.period, churn=True) if value else None
    if value and (gap or whole["blank"] == whole["clients"] > 0):
        summary += f". Their {value.title} is unknown. {gap.words if gap else 'It is blank for all of them'}."
        book, value = replace(book, value=None), None
    elif value:
        headings += [Heading("lost", f"{value.title} lost", "money"), Heading("median", "median leaver's", "money")]
        summary += f", with {formatted(whole['lost'], 'money')} of {value.title} between them."
        if value == revenue_column(people.catalog) and months_covered(value) == 1:
            summary += f" That is {formatted(12 * whole['lost'], 'money')} a year."
        if whole["blank"]:
            summary += f" It is blank for {whole['blank']:,.0f} of them."
    else:
        summary += f". {NO_VALUE}"
    return book.findings(
        headings,
        whole,
        parts,
        title=f"Lost to leavers{people.during}",
        summary=sentences(summary, *book.assuming(whole["clients"], whole["lost"]), *people.notes),
        understood=f"the {value.title if value else 'number'} of leavers among {people.words}",
        notes=[EMPTIED] if people.period and value and value.meaning == "balance" else [],
    )
