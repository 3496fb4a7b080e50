"""Testing, sorting and cutting groups."""

import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from churn_engine.errors import UserError
from tools.query.cells import Cell, adds_up, overall
from tools.query.groups import natural_order
from tools.query.measures import measure_format
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import Having, QueryClients, Sort

TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
DIGITS = 12  # so that 10 of 50 is not "over 20%" by a rounding error


def passing(cells: list[Cell], tests: Sequence[tuple[int, Having]], question: Question) -> list[Cell]:
    """Each test comes with the place of its measure."""
    every = cells
    for at, test in tests:
        if measure_format(question.measures[at], question.catalog) == "text":
            raise UserError("A group can be tested on a number, not on a date.")
        bar = threshold(test, at, every, question)
        valued = (cell for cell in cells if cell.figures[at].value is not None and bar is not None)
        cells = [cell for cell in valued if TESTS[test.op](round(cell.figures[at].value, DIGITS), round(bar, DIGITS))]
    return cells


def threshold(test: Having, at: int, cells: list[Cell], question: Question) -> Any:
    """For a count or a sum, "overall" is the average group's."""
    if test.value != "overall":
        return test.value
    if adds_up(question.measures[at]):
        return sum(cell.figures[at].value or 0 for cell in cells) / max(len(cells), 1)
    return overall(question, question.measures[at], filtered=True).value


def sorted_measure(sort: Sort | None, question: Question) -> int | None:
    """The place of the measure that the groups are sorted by, if they are."""
    if sort is None or sort.column is None:
        return None if sort is None else 0
    measured = [measure.column and question.catalog[measure.column] for measure in question.measures]
    return measured.index(column) if (column := question.catalog[sort.column]) in measured else None


def ordered(cells: list[Cell], sort: Sort | None, question: Question) -> list[Cell]:
    if sort is None:
        return cells
    if (at := sorted_measure(sort, question)) is None:
        place = question.place_of(sort.column or "")
        return sorted(cells, key=lambda cell: natural_order(cell.keys[place]), reverse=sort.descending)
    # A blank is no answer to "which is highest", so it goes last.
    blank = [cell for cell in cells if None in cell.keys or cell.figures[at].value is None]
    named = [cell for cell in cells if None not in cell.keys and cell.figures[at].value is not None]
    return [*sorted(named, key=lambda cell: cell.figures[at].value, reverse=sort.descending), *blank]


def top_rows(cells: list[Cell], arguments: QueryClients, question: Question) -> list[Cell]:
    """The ordered groups that the limit keeps, overall or for each value of `per`."""
    sort = arguments.sort or Sort()
    place = question.place_of(sort.per) if sort.per else None
    parts = defaultdict(list)
    for cell in cells:
        parts[None if place is None else cell.keys[place]].append(cell)
    return [
        cell
        for key in sorted(parts, key=natural_order)
        for cell in parts[key][sort.skip :][: kept_count(len(parts[key]), arguments)]
    ]


def kept_count(ranked: int, arguments: QueryClients) -> int:
    """A top percent is rounded up, so that it is never nobody."""
    percent = arguments.sort and arguments.sort.percent
    return min(arguments.limit or ranked, math.ceil(round(ranked * (percent or 100) / 100, 6)))
