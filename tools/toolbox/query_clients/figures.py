"""Figures over the clients, whole or by group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import rate_interval
from churn_engine.wording import Format, capitalised, counted, listed, shown
from tools.arguments import Measure
from tools.catalog import Catalog
from tools.evidence import Chart, Finding
from tools.filters import Sql, clients_words, conditions, filter_sql, joined, number_sql, sql
from tools.groups import Split, natural_order, split_for
from tools.measures import basis_note, basis_sql, is_rate, measure_columns, measure_format, measure_sql, measure_words
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View

SMALL_GROUP = 100
MAX_GROUPS = 20_000
GROUPS_SHOWN = 100
SCATTER_POINTS = 500
LIKELIEST = (
    "Each client counts wholly under their likeliest product and destination, however unsure that guess is, "
    "which overstates the commonest ones."
)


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


def client_figures(view: View, arguments: QueryClients) -> list[Finding]:
    catalog, measures = view.catalog, arguments.measures
    splits = [split_for(group, catalog) for group in arguments.group_by]
    cells = _ordered(_cells(view, arguments, splits), arguments, catalog)
    kept = cells[: arguments.limit or max(GROUPS_SHOWN, view.row_limit(None))]
    names = [measure_words(measure, catalog) for measure in measures]
    formats = [measure_format(measure, catalog) for measure in measures]
    by = f", by {listed(_split_words(split) for split in splits)}" if splits else ""
    if splits:
        summary = _group_summary(cells, splits, arguments, names[0], formats[0])
    else:
        summary = " ".join(_sentence(view, arguments, *pair) for pair in zip(measures, cells[0].figures, strict=True))
    table = _with_intervals(_table(kept, splits, measures, names, formats), kept, measures, catalog)
    finding = Finding(
        **table,
        title=capitalised(listed(names) + by),
        summary=summary,
        understood=f"{listed(names)}, among {clients_words(arguments.where, catalog)}{by}",
        total_rows=len(cells),
        notes=_notes(cells, arguments, catalog),
        chart=_chart(splits, names) if len(kept) > 1 else None,
        detail=not splits,
    )
    correlations = [measure for measure in measures if measure.stat == "correlation"]
    return [finding, *(_scatter(view, arguments, measure) for measure in correlations)]


def _cells(view: View, arguments: QueryClients, splits: list[Split]) -> list[Cell]:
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
    rows = view.rows(query.text, query.parameters)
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


def _ordered(cells: list[Cell], arguments: QueryClients, catalog: Catalog) -> list[Cell]:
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


def _table(
    cells: list[Cell], splits: list[Split], measures: tuple[Measure, ...], names: list[str], formats: list[Format]
) -> dict[str, list[Any]]:
    sized = Measure(stat="count") not in measures
    return {
        "columns": [*(split.heading for split in splits), *names, *["clients"] * sized],
        "formats": [*["text"] * len(splits), *formats, *["count"] * sized],
        "rows": [
            [*_labels(cell, splits), *(figure.value for figure in cell.figures), *[cell.clients] * sized]
            for cell in cells
        ],
    }


def _labels(cell: Cell, splits: list[Split]) -> list[Any]:
    return [None if key is None else split.label(key) for split, key in zip(splits, cell.keys, strict=True)]


def _with_intervals(
    table: dict[str, list[Any]], cells: list[Cell], measures: tuple[Measure, ...], catalog: Catalog
) -> dict[str, list[Any]]:
    for at, measure in enumerate(measures):
        intervals = [_interval(measure, cell.figures[at], catalog) for cell in cells]
        if any(intervals):
            table["columns"].append(f"95% interval of {measure_words(measure, catalog)}, in small groups")
            table["formats"].append("text")
            table["rows"] = [[*row, interval] for row, interval in zip(table["rows"], intervals, strict=True)]
    return table


def _interval(measure: Measure, figure: Figure, catalog: Catalog) -> str:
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


def _sentence(view: View, arguments: QueryClients, measure: Measure, figure: Figure) -> str:
    catalog = view.catalog
    if measure.stat == "count":
        where = (*arguments.where, *measure.where)
        there_are = f"There {'is' if figure.value == 1 else 'are'} {counted(figure.value)}"
        if not where:
            return f"{there_are}."
        ((everyone,),) = view.rows("SELECT count(*) FROM clients")
        share = f", {shown(figure.value / everyone, 'percent')} of all {everyone:,}" if everyone else ""
        return f"{there_are} {clients_words(where, catalog).removeprefix('clients ')}{share}."
    name = measure_words(measure, catalog)
    if figure.value is None:
        return f"There is no {name}: {'too few clients have values' if figure.basis else 'no client has one'}."
    value = shown(figure.value, measure_format(measure, catalog))
    among = f"Among {clients_words(arguments.where, catalog)}"
    part = f"{round(figure.value * figure.basis):,} of " if is_rate(measure, catalog) else ""
    interval = _interval(measure, figure, catalog)
    caution = f" The group is small: its 95% interval is {interval}." if interval else ""
    return f"{among}, the {name} is {value} ({part}{counted(figure.basis)}).{caution}"


def _split_words(split: Split) -> str:
    return f"whether {split.label(False)}" if split.heading == "group" else split.heading


def _group_summary(cells: list[Cell], splits: list[Split], arguments: QueryClients, name: str, form: Format) -> str:
    valued = [cell for cell in cells if cell.figures[0].value is not None and None not in cell.keys]
    if not valued:
        return "No client matches."

    def said(cell: Cell) -> str:
        group = ", ".join(split.words(label) for split, label in zip(splits, _labels(cell, splits), strict=True))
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


def _notes(cells: list[Cell], arguments: QueryClients, catalog: Catalog) -> list[str]:
    tests = [*arguments.where, *(test for group in arguments.group_by for test in group.where)]
    used = [
        *(column for measure in arguments.measures for column in measure_columns(measure, catalog)),
        *(catalog[condition.column] for condition in conditions(tuple(tests))),
        *(catalog[group.column] for group in arguments.group_by if group.column),
    ]
    notes = basis_note(used)
    if any(column.role == "score" and column.name in ("source_product", "destination") for column in used):
        notes.append(LIKELIEST)
    for at, measure in enumerate(arguments.measures):
        blanks = sum(cell.clients - cell.figures[at].basis for cell in cells)
        if blanks and measure.column and not measure.where:
            notes.append(f"Left out: {counted(blanks)} with a blank {catalog[measure.column].title}.")
    return list(dict.fromkeys(notes))


def _chart(splits: list[Split], names: list[str]) -> Chart | None:
    if len(splits) > 2 or len({split.heading for split in splits}) < len(splits):
        return None
    return Chart(kind="bar", x=splits[0].heading, y=names[:1], series=splits[1].heading if splits[1:] else None)


def _scatter(view: View, arguments: QueryClients, measure: Measure) -> Finding:
    x, y = measure_columns(measure, view.catalog)[:2]
    query = sql(
        f"SELECT {{}}, {{}} FROM clients WHERE {{}} ORDER BY md5(client_id) LIMIT {SCATTER_POINTS}",
        *(number_sql(x), number_sql(y), filter_sql((*arguments.where, *measure.where), view.catalog)),
    )
    rows = view.rows(query.text, query.parameters)
    return Finding(
        title=capitalised(f"{y.title} against {x.title}, for a sample of {counted(len(rows))}"),
        columns=[x.title, y.title],
        rows=rows,
        chart=Chart(kind="scatter", x=x.title, y=[y.title]),
        detail=True,
    )
