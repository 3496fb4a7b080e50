"""Charts of how a column is spread: histograms, boxes and scatter plots."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import capitalised
from tools.arguments import Condition, Group, Measure
from tools.evidence import Chart, Finding
from tools.query.cells import Cell, Figure, measured_cells
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import answer, question_for
from tools.toolbox.query_clients.single_sentences import spread
from tools.toolbox.query_clients.table import scatter
from tools.view import View

HISTOGRAM_BANDS = 25
FEW_VALUES = 30


def histogram(view: View, arguments: QueryClients) -> list[Finding]:
    """Of the one column named, or of the first group."""
    groups = arguments.group_by
    if arguments.columns or not groups:
        (name,) = _named(arguments, 1)
        groups = (
            next((g for g in groups if g.column == name), _bands(view, name)),
            *(g for g in groups if g.column != name),
        )
    counts = _plain(arguments, measures=(Measure(stat="count"),), group_by=groups)
    question = replace(question_for(view, counts), bands=HISTOGRAM_BANDS)
    finding = answer(question, counts, _with_empty_bands(question))
    x, *series = finding.stable_keys[: len(groups)]
    chart = Chart(kind="histogram", x=x, y=["figure_1"], series=series[0] if series else None)
    return [finding.model_copy(update={"chart": chart})]


def _bands(view: View, name: str) -> Group:
    column = Question(view, displayed=(name,)).catalog[name]
    is_few = column.whole_numbers and (column.maximum or 0) - (column.minimum or 0) <= FEW_VALUES
    return Group(column=name, bands=None if is_few or column.kind != "number" else ())


def _with_empty_bands(question: Question) -> list[Cell]:
    """A band with nobody in it is part of the shape."""
    cells, (split, *others) = measured_cells(question), question.splits
    keys = {cell.keys[0]: cell for cell in cells if cell.keys[0] is not None}
    if others or not keys or not split.is_ordered or not all(isinstance(key, int) for key in keys):
        return cells
    filled = [keys.get(key, Cell((key,), 0, (Figure(0, 0),))) for key in range(min(keys), max(keys) + 1)]
    return [*filled, *cells[len(keys) :]]


def box(view: View, arguments: QueryClients) -> list[Finding]:
    (name,) = _named(arguments, 1)
    if len(arguments.group_by) > 1:
        raise UserError("A box plot takes one group.")
    quartiles = (Measure(stat="percentile", column=name, percent=percent) for percent in (25, 75))
    measures = (
        Measure(stat="median", column=name),
        *quartiles,
        *(Measure(stat=end, column=name) for end in ("min", "max")),
    )
    everyone = Group(groups=((Condition(column=name, op="present"),),))
    figures = _plain(arguments, measures=measures, group_by=arguments.group_by or (everyone,))
    question = question_for(view, figures)
    finding = answer(question, figures, measured_cells(question))
    chart = Chart(kind="box", x=finding.stable_keys[0], y=[f"figure_{number}" for number in (4, 2, 1, 3, 5)])
    title = f"spread of {question.catalog[name].title}" + (f", by {finding.columns[0]}" if arguments.group_by else "")
    about = f"{title}, among {question.population.words}"
    update: dict[str, Any] = {"chart": chart, "title": capitalised(title), "understood": about}
    if not arguments.group_by:
        update |= {"summary": spread(question, name), "labels": {"group": {row[0]: "Clients" for row in finding.rows}}}
    return [finding.model_copy(update=update)]


def scatter_plot(view: View, arguments: QueryClients) -> list[Finding]:
    x, y = _named(arguments, 2)
    if len(arguments.group_by) > 1:
        raise UserError("A scatter plot takes at most one group, for its colours.")
    pair = Measure(stat="correlation", column=x, other_column=y)
    figures = _plain(arguments, measures=(pair,))
    question = question_for(view, figures)
    correlation = answer(question, figures, measured_cells(question))
    points = scatter(question, pair, grouped=bool(arguments.group_by))
    return [correlation.model_copy(update={"detail": True, "chart": None}), points]


def _named(arguments: QueryClients, count: int) -> tuple[str, ...]:
    names = arguments.drawn
    if len(names) != count:
        raise UserError(f"A {arguments.chart} chart takes {'two columns' if count == 2 else 'one column'}.")
    return names


def _plain(arguments: QueryClients, **changes: object) -> QueryClients:
    return arguments.model_copy(update={"columns": (), "chart": None, **changes})


DISTRIBUTIONS: dict[str | None, Callable[[View, QueryClients], list[Finding]]] = {
    "histogram": histogram,
    "box": box,
    "scatter": scatter_plot,
}
