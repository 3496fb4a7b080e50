"""The sentences that lead an answer of figures."""

from typing import Any

from churn_engine.wording import Format, counted, listed, shown
from tools.arguments import Measure
from tools.filters import clients_words, qualifier
from tools.groups import Split
from tools.measures import is_rate, measure_format, measure_words
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.cells import (
    SMALL_GROUP,
    Cell,
    Figure,
    cell_labels,
    figure_interval,
)
from tools.view import View


def figure_sentence(view: View, arguments: QueryClients, measure: Measure, figure: Figure) -> str:
    catalog = view.catalog
    if measure.stat == "count":
        where = (*arguments.where, *measure.where)
        there_are = f"There {'is' if figure.value == 1 else 'are'} {counted(figure.value)}"
        if not where:
            return f"{there_are}."
        ((everyone,),) = view.rows("SELECT count(*) FROM clients")
        share = f", {shown(figure.value / everyone, 'percent')} of all {everyone:,}" if everyone else ""
        return f"{there_are}{qualifier(where, catalog)}{share}."
    name = measure_words(measure, catalog)
    if figure.value is None:
        return f"There is no {name}: {'too few clients have values' if figure.basis else 'no client has one'}."
    value = shown(figure.value, measure_format(measure, catalog))
    among = f"Among {clients_words(arguments.where, catalog)}"
    part = f"{round(figure.value * figure.basis):,} of " if is_rate(measure, catalog) else ""
    interval = figure_interval(measure, figure, catalog)
    caution = f" The group is small: its 95% interval is {interval}." if interval else ""
    return f"{among}, the {name} is {value} ({part}{counted(figure.basis)}).{caution}"


def group_summary(cells: list[Cell], splits: list[Split], arguments: QueryClients, name: str, form: Format) -> str:
    valued = [cell for cell in cells if cell.figures[0].value is not None and None not in cell.keys]
    if not valued:
        return "No client matches."

    def said(cell: Cell) -> str:
        group = ", ".join(split.words(label) for split, label in zip(splits, cell_labels(cell, splits), strict=True))
        figure = cell.figures[0]
        small = figure.basis < SMALL_GROUP and arguments.measures[0].stat != "count"
        return f"{group} ({shown(figure.value, form)}{f', from only {counted(figure.basis)}' if small else ''})"

    values = [cell.figures[0].value for cell in valued]
    if len(valued) == 1:
        return f"There is one group, with this {name}: {said(valued[0])}."
    if min(values) == max(values):
        return f"The {name} is {shown(values[0], form)} in every group."
    ends = [
        f"{word} for {_first_few([said(cell) for cell in valued if cell.figures[0].value == value])}"
        for word, value in (("highest", max(values)), ("lowest", min(values)))
    ]
    if arguments.sort and not arguments.sort.descending:
        ends.reverse()
    if arguments.limit == 1:
        return f"The {name} is {ends[0]}."
    return f"The {name} is {ends[0]} and {ends[1]}{_gap(values, form)}."


def _gap(values: list[Any], form: Format) -> str:
    if len(values) != 2 or not isinstance(values[0], int | float):
        return ""
    gap = max(values) - min(values)
    return f", a gap of {shown(gap, 'points' if form == 'percent' else form).removeprefix('+')}"


def _first_few(ties: list[str]) -> str:
    return listed(ties if len(ties) <= 3 else [*ties[:2], counted(len(ties) - 2, "other group")])
