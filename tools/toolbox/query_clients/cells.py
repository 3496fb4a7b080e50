"""Computing the figures of each group of clients."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import rate_interval
from churn_engine.wording import shown
from tools.arguments import Measure
from tools.catalog import Catalog
from tools.filters import filter_sql
from tools.groups import Split, natural_order
from tools.measures import basis_sql, is_rate, measure_format, measure_sql
from tools.sql import Sql, joined, sql
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View

SMALL_GROUP = 100
MAX_GROUPS = 20_000


@dataclass(frozen=True)
class Figure:
    """One measure's value in one group, and the number of clients that it rests on."""

    value: Any
    basis: int
    spread: float | None


@dataclass(frozen=True)
class Cell:
    """One group: its keys, its size, and a figure for each measure."""

    keys: tuple[Any, ...]
    clients: int
    figures: tuple[Figure, ...]


def measured_cells(view: View, arguments: QueryClients, splits: list[Split]) -> list[Cell]:
    catalog = view.catalog
    figures = [
        part
        for measure in arguments.measures
        for part in (measure_sql(measure, catalog), basis_sql(measure, catalog), _spread_sql(measure, catalog))
    ]
    query = sql(
        f"SELECT {{}} FROM clients WHERE {{}} GROUP BY ALL LIMIT {MAX_GROUPS + 1}",
        joined(", ", [*(split.key for split in splits), Sql("count(*)"), *figures]),
        filter_sql(arguments.where, catalog),
    )
    rows = view.rows(*query)
    if len(rows) > MAX_GROUPS:
        raise UserError(f"That split has more than {MAX_GROUPS:,} groups. Split by fewer values, or ask for a list.")
    at = len(splits)
    return [
        Cell(row[:at], row[at], tuple(Figure(*row[start : start + 3]) for start in range(at + 1, len(row), 3)))
        for row in rows
    ]


def _spread_sql(measure: Measure, catalog: Catalog) -> Sql:
    if measure.stat != "mean" or is_rate(measure, catalog):
        return Sql("NULL")
    return measure_sql(measure.model_copy(update={"stat": "std"}), catalog)


def ordered(cells: list[Cell], arguments: QueryClients, catalog: Catalog) -> list[Cell]:
    cells = sorted(cells, key=lambda cell: [natural_order(key) for key in cell.keys])
    sort = arguments.sort
    if sort is None:
        return cells
    grouped = [group.column and catalog[group.column] for group in arguments.group_by]
    measured = [measure.column and catalog[measure.column] for measure in arguments.measures]
    column = sort.column and catalog[sort.column]
    if column and column not in measured:
        if column not in grouped:
            raise UserError(f"Groups can be sorted by a measure or by themselves, and {column.name} is neither.")
        at = grouped.index(column)
        return sorted(cells, key=lambda cell: natural_order(cell.keys[at]), reverse=sort.descending)
    at = measured.index(column) if column else 0
    # A blank is no answer to "which is highest", so it goes last.
    blank = [cell for cell in cells if None in cell.keys or cell.figures[at].value is None]
    named = [cell for cell in cells if None not in cell.keys and cell.figures[at].value is not None]
    return [*sorted(named, key=lambda cell: cell.figures[at].value, reverse=sort.descending), *blank]


def cell_labels(cell: Cell, splits: list[Split]) -> list[Any]:
    return [None if key is None else split.label(key) for split, key in zip(splits, cell.keys, strict=True)]


def figure_interval(measure: Measure, figure: Figure, catalog: Catalog) -> str:
    """A small group's 95% interval for a rate or a mean, in words; otherwise nothing."""
    if figure.value is None or figure.basis >= SMALL_GROUP:
        return ""
    if is_rate(measure, catalog):
        low, high = rate_interval(round(figure.value * figure.basis), figure.basis)
    elif figure.spread is not None:
        from scipy.special import stdtrit

        half = stdtrit(figure.basis - 1, 0.975) * figure.spread / figure.basis**0.5
        column = catalog[measure.column or ""]
        low, high = np.clip([figure.value - half, figure.value + half], column.minimum, column.maximum)
    else:
        return ""
    form = measure_format(measure, catalog)
    return f"{shown(low, form)} to {shown(high, form)}"
