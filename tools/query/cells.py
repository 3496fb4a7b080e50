"""Compiling a question to one query, and reading each group's figures from it, with shares and running totals."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import rate_interval
from tools.access.sql import TRUE, Sql, among, joined, sql
from tools.arguments import AnyOf, Condition, Filter, Measure
from tools.query.filters import column_sql, filter_sql, number_sql
from tools.query.groups import natural_order
from tools.query.measures import aggregate_sql, is_churn_rate, is_rate, is_retention
from tools.query.question import Question

MAX_GROUPS = 20_000
NULL = Sql("NULL")


@dataclass(frozen=True)
class Figure:
    """One measure's value in one group, and the rows that it rests on.

    A churn rate over several `months` rests on client-months, and is its hits over their monthly average.
    """

    value: Any
    basis: int
    spread: float | None = None
    months: int = 1

    @property
    def clients(self) -> float:
        return self.basis if self.months == 1 else self.basis / self.months

    @property
    def hits(self) -> int:
        """For a rate, how many it counts."""
        return round((self.value or 0) * self.clients)

    @property
    def rate_interval(self) -> tuple[float, float]:
        low, high = rate_interval(self.hits, self.basis)
        return low * self.months, high * self.months


@dataclass(frozen=True)
class Cell:
    """One group: its keys, its size, and a figure for each measure."""

    keys: tuple[Any, ...]
    clients: float
    figures: tuple[Figure, ...]


def measured_cells(question: Question) -> list[Cell]:
    """In the groups' natural order. Shares of the total and running totals are added afterwards."""
    width = len(question.splits)
    figures = [part for measure in question.measures for part in _figure_sql(measure, question)]
    size = _count_sql(question.measures[0], question, question.counts(question.measures[0]))
    query = sql(
        f"SELECT {{}} FROM ({{}}) {'GROUP BY ALL' if width else ''} LIMIT {MAX_GROUPS + 1}",
        joined(", ", [*(Sql(f"_key{at}") for at in range(width)), size, *figures]),
        keyed_rows(question, question.population.rows),
    )
    # A figure to compare with is asked for again and again.
    rows = [question.catalog.fetch(query)] if question.given and not width else question.view.rows(*query)
    if len(rows) > MAX_GROUPS:
        raise UserError(f"That split has more than {MAX_GROUPS:,} groups. Split by fewer values, or ask for a list.")
    cells = [_cell(question, row[:width], row[width], row[width + 1 :]) for row in rows]
    cells = [cell for cell in cells if not width or cell.clients or any(figure.basis for figure in cell.figures)]
    return sorted(_with_empty_periods(question, cells), key=lambda cell: [natural_order(key) for key in cell.keys])


def overall(question: Question, measure: Measure, *, filtered: bool = False) -> Figure:
    """A figure of all the period's clients, or of those who pass the conditions."""
    whole = question.whole(measure, where=question.where if filtered else ())
    return measured_cells(whole)[0].figures[0]


def keyed_rows(question: Question, rows: Sql) -> Sql:
    """The rows with `_key0` and so on. Under a split by time, `_last` is the last month of a row's own period."""
    for at, split in enumerate(question.splits):
        rows = sql(f"SELECT *, {{}} AS _key{at} FROM ({{}})", split.key, rows)
    if question.timeline and question.timeline.periods:
        is_last = question.timeline.is_last(Sql(f"_key{question.time_at}"))
        rows = sql("SELECT * REPLACE ({} AS _last) FROM ({})", is_last, rows)
    return rows


def _figure_sql(measure: Measure, question: Question) -> tuple[Sql, Sql, Sql]:
    """The value, the rows that it rests on, and their spread."""
    catalog, counted = question.catalog, question.counts(measure)
    if is_retention(measure, catalog):
        return Sql("avg(_left::INTEGER)"), Sql("count(*)"), NULL
    passing = _both(counted, filter_sql(measure.where, catalog.of(_ranked_among(question, counted))))
    if measure.column is None:
        part, whole = _count_sql(measure, question, passing), _count_sql(measure, question, counted)
        is_fraction = measure.stat == "share" and measure.where
        return sql("{} / nullif({}, 0)", part, whole) if is_fraction else part, whole, NULL
    known = [column_sql(catalog[name]) for name in (measure.column, measure.other_column) if name]
    count = sql("count({})" if len(known) == 1 else "count(if({} IS NULL, NULL, {}))", *known)
    basis = among(count, counted if measure.stat == "share" else passing)
    if measure.stat == "share":
        total = sql("fsum({})", number_sql(catalog[measure.column]))
        fraction = sql("coalesce({}, 0) / nullif({}, 0)", among(total, passing), among(total, counted))
        return fraction if measure.where else among(total, counted), basis, NULL
    has_spread = measure.stat == "mean" and not is_rate(measure, catalog)
    spread = among(aggregate_sql(measure.model_copy(update={"stat": "std"}), catalog), passing) if has_spread else NULL
    return among(aggregate_sql(measure, catalog), passing), basis, spread


def _ranked_among(question: Question, counted: Sql) -> Sql:
    return sql("(FROM ({}) WHERE {})", question.population.rows, counted)


def _both(one: Sql, other: Sql) -> Sql:
    return other if one == TRUE else one if other == TRUE else sql("{} AND {}", one, other)


def _count_sql(measure: Measure, question: Question, test: Sql) -> Sql:
    repeats = question.catalog.added or (question.pools(measure) and question.population.months > 1)
    is_distinct = repeats and not _is_over_months(measure, question)
    return among(Sql("count(DISTINCT client_id)" if is_distinct else "count(*)"), test)


def _cell(question: Question, keys: tuple[Any, ...], size: int, parts: tuple[Any, ...]) -> Cell:
    timeline, at = question.timeline, question.time_at
    months = len(timeline.months[keys[at]]) if timeline and at is not None else question.population.months
    figures = []
    for number, measure in enumerate(question.measures):
        value, basis, spread = parts[3 * number : 3 * number + 3]
        value = None if isinstance(value, float) and math.isnan(value) else value  # the correlation of a constant
        is_over_months = months > 1 and value is not None and is_churn_rate(measure, question.catalog)
        if is_retention(measure, question.catalog) and value is not None:
            value, basis = 1 - value * months, round(basis / months)
        figures.append(Figure(value * months, basis, None, months) if is_over_months else Figure(value, basis, spread))
    is_averaged = months > 1 and _is_over_months(question.measures[0], question)
    return Cell(keys, size / months if is_averaged else size, tuple(figures))


def _is_over_months(measure: Measure, question: Question) -> bool:
    """Such a figure rests on the average number of clients in the period's months."""
    return is_churn_rate(measure, question.catalog) or is_retention(measure, question.catalog)


def _with_empty_periods(question: Question, cells: list[Cell]) -> list[Cell]:
    """A period in which a group had nobody counts zero, so that a line does not jump over it."""
    timeline, at = question.timeline, question.time_at
    if timeline is None or at is None or not cells:
        return cells
    found = {cell.keys: cell for cell in cells}
    lines = dict.fromkeys((keys[:at], keys[at + 1 :]) for keys in found)
    if len(lines) * len(timeline.months) > MAX_GROUPS:
        raise UserError(f"That split has more than {MAX_GROUPS:,} groups. Split by fewer values, or filter first.")
    zeros = (Figure(0 if measure.stat in ("count", "sum", "distinct") else None, 0) for measure in question.measures)
    empty = Cell((), 0, tuple(zeros))
    every = ((*before, key, *after) for (before, after), key in product(lines, timeline.months))
    return [found.get(keys) or replace(empty, keys=keys) for keys in every]


def cell_conditions(cell: Cell, question: Question) -> Filter:
    """The conditions that pick out a group's clients, but for its time. None, where a split has no such conditions."""
    tests: list[Condition | AnyOf] = []
    for at, (split, key) in enumerate(zip(question.splits, cell.keys, strict=True)):
        blank = (Condition(column=split.column.name, op="missing"),) if split.column else ()
        picking = blank if key is None else split.picks(key)
        if not picking and at != question.time_at:
            return ()
        tests += picking
    return tuple(tests)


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
