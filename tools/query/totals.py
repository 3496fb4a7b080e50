"""Figures that depend on the other groups: shares of the total, and running totals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tools.arguments import Measure
from tools.query.cells import Cell, measured_cells
from tools.query.question import Question


def shares(question: Question, cells: list[Cell], at: int) -> list[float | None]:
    """Each group's part of a count or a sum: of its own period's where crossed with time, or of its `per` group's."""
    place = question.place_of(question.per) if question.per else question.time_at
    within = [place] if place is not None and len(question.splits) > 1 else []
    if any(split.overlaps for place, split in enumerate(question.splits) if place not in within):
        groups = tuple(question.groups[place] for place in within)
        whole = measured_cells(replace(question, groups=groups, given=question.population))
        totals = {cell.keys: cell.figures[at].value or 0 for cell in whole}
    else:
        totals = defaultdict(float)
        for cell in cells:
            totals[_keys(cell, within)] += cell.figures[at].value or 0
    parts = ((cell.figures[at].value, totals[_keys(cell, within)]) for cell in cells)
    return [part / total if total and part is not None else None for part, total in parts]


def with_shares(question: Question, cells: list[Cell]) -> list[Cell]:
    for at, measure in enumerate(question.measures):
        if measure.stat == "share" and not measure.where:
            cells = _with_values(cells, at, shares(question, cells, at))
    return cells


def with_running_totals(question: Question, cells: list[Cell]) -> list[Cell]:
    """Added up in the order given: along time, or else along the last split, for each of the other groups."""
    along = len(question.splits) - 1 if question.time_at is None else question.time_at
    others = [place for place in range(len(question.splits)) if place != along]
    for at, measure in enumerate(question.measures):
        if measure.running:
            cells = _with_values(cells, at, list(_running(cells, at, others)))
    return cells


def adds_up(measure: Measure) -> bool:
    return measure.stat in ("count", "sum") or (measure.stat == "share" and not measure.where)


def _running(cells: list[Cell], at: int, others: list[int]) -> Iterator[float]:
    totals: dict[tuple[Any, ...], float] = defaultdict(int)
    for cell in cells:
        totals[_keys(cell, others)] += cell.figures[at].value or 0
        yield totals[_keys(cell, others)]


def _keys(cell: Cell, places: list[int]) -> tuple[Any, ...]:
    return tuple(cell.keys[place] for place in places)


def _with_values(cells: list[Cell], at: int, values: list[Any]) -> list[Cell]:
    return [
        replace(cell, figures=(*cell.figures[:at], replace(cell.figures[at], value=value), *cell.figures[at + 1 :]))
        for cell, value in zip(cells, values, strict=True)
    ]
