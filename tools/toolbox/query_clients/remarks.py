"""What goes with a figure: the months and the clients that it covers, and the questions that follow from it."""

from churn_engine.wording import counted
from tools.arguments import Measure
from tools.query.cells import Cell
from tools.query.filters import some_clients
from tools.query.measures import basis_note, figure_words, is_churn_rate, measured_names
from tools.query.operands import is_forecast
from tools.query.periods import Period, month_number
from tools.query.population import EMPTIED, history
from tools.query.question import Question
from tools.query.time_words import time_notes, unfinished_month

SURE, LIKELY = 0.01, 0.05
OUTFLOWS = ("expected_outflow", "predicted_amount")
LEAVERS_LEFT_OUT = "Clients who have already left are not counted."
CHURN_OVER_TIME = "A period's churn rate is its leavers divided by the average number of clients in its months."
OVER_ALL = "A rate passes 100% where more clients left a group over the period than it holds at any one time."
REGROUPED = "Clients are grouped by their values in each month, so a group's members change."
MOST_VALUES = 12
MOST_NAMED_CONDITIONS = 2


def chance_words(chance: float) -> str:
    p = "p < 0.001" if chance < 0.001 else f"p = {chance:.{2 if chance >= 0.1 else 3}f}"
    if chance < LIKELY:
        return f"is beyond chance ({p})" if chance < SURE else f"is borderline ({p}): significant at 5% but not at 1%"
    return f"could be chance ({p})"


def when(question: Question, measure: Measure | None) -> str:
    """As in " in Q4 2025" or " at the end of 2025", with its space. Nothing where the data has no months."""
    period = question.population.period
    if period is None:
        return ""
    if period.months == 1 or question.timeline or question.pools(measure) or question.names_leavers(measure):
        return f" {period.during}"
    return f" at the end of {(Period(period.last, period.last) if ' to ' in period.words else period).words}"


def caveats(question: Question) -> list[str]:
    """The sentences without which the answer would mislead."""
    population, measures = question.population, question.measures or (None,)
    remarks = [
        *population.notes,
        *(question.timeline.partial(question.step) if _has_flows(question) and question.timeline else ()),
    ]
    as_of = question.view.manifest.as_of
    if as_of and population.period and population.period.last == month_number(as_of) and _has_flows(question):
        remarks += unfinished_month(question.view)
    if not question.catalog.is_monthly and not all(map(question.keeps_leavers, measures)):
        remarks.append(
            LEAVERS_LEFT_OUT if not any(map(question.keeps_leavers, measures)) else "Risk covers current clients only."
        )
    if _reads_leavers_balance(question):
        remarks.append(EMPTIED)
        if (start := history(question.view).months[0]) in population.on_record:
            remarks.append(f"The data has no month before {Period(start, start).words}, so there it stays empty.")
    if any(measure.stat not in ("count", "sum", "share") for measure in question.measures):
        remarks.append(population.method)
    if any(column.name in OUTFLOWS and column.role == "score" for column in question.columns) and question.measures:
        remarks.append(f"Outflows are predicted {question.view.reports.cascade.horizon_days} days ahead.")
    return list(filter(None, remarks))


def _has_flows(question: Question) -> bool:
    return any(question.pools(measure) or question.names_leavers(measure) for measure in question.measures)


def _reads_leavers_balance(question: Question) -> bool:
    """A list always shows the balance."""
    if (
        not question.catalog.is_monthly
        or question.as_stored
        or (balance := question.catalog.meaning("balance")) is None
    ):
        return False
    return any(
        question.names_leavers(measure)
        and (measure is None or balance in question.catalog.underlying(measured_names(measure)))
        for measure in question.measures or (None,)
    )


def method_notes(question: Question, cells: list[Cell]) -> list[str]:
    population, catalog = question.population, question.catalog
    notes = time_notes(question.view, question.columns) if question.timeline else basis_note(question.columns)
    notes += filter(None, [population.method])
    if population.months > 1 and question.catalog.is_monthly:
        if any(is_churn_rate(measure, catalog) for measure in question.measures):
            notes += [CHURN_OVER_TIME, *([EMPTIED] if catalog.meaning("balance") in question.columns else ())]
        if question.where or len(question.splits) > (1 if question.timeline else 0):
            notes.append(REGROUPED)
    first = question.measures[0]
    if first.column and not first.where and not question.pools(first):
        blanks = sum(cell.clients - cell.figures[0].basis for cell in cells)
        if blanks and not question.timeline:
            notes.append(f"Left out: {counted(round(blanks))} with a blank {catalog[first.column].title}.")
    remarks = caveats(question)
    return [note for note in notes if note not in remarks]


def follow_ups(question: Question) -> list[str]:
    catalog, measure = question.view.catalog, question.measures[0]
    is_simple = len(question.where) <= MOST_NAMED_CONDITIONS and measure.stat in ("count", "sum", "mean")
    if question.catalog.added or not is_simple:
        return []
    is_churn = is_churn_rate(measure, catalog)
    who = some_clients(question.where, catalog.unscoped)
    asked = f"What is the {figure_words(measure, catalog)} of {who}" if measure.column else f"How many {who} are there"
    asked = asked if question.where else asked.removesuffix(" of clients")
    unused = [
        column.title
        for column in catalog.with_role("input")
        if column.kind == "category" and 1 < len(column.values) <= MOST_VALUES and column not in question.columns
    ]
    questions = [f"{asked} by {title}?" for title in unused[:1]]
    if question.catalog.is_monthly and not question.timeline:
        questions.append(f"{asked} by {'quarter' if question.names_leavers(measure) else 'month'}?")
    if is_churn:
        questions.append(
            "Why did churn change last quarter?" if question.timeline else "Where are the pockets of high churn?"
        )
    if question.names_leavers(measure):
        questions.append("What do leavers have in common?")
    elif any(is_forecast(column, catalog) for column in question.columns):
        questions.append("Who should I call first?")
    elif catalog.label:
        by = "".join(f" by {split.heading}" for split in question.splits[:1] if split.column)
        questions.append(f"What is the churn rate{f' of {who}' if question.where else ''}{by}?")
    return questions[:3]
