"""Figures over the clients, whole or by group."""

from typing import Any

from churn_engine.wording import Format, capitalised, counted, listed
from tools.arguments import Measure
from tools.catalog import Catalog
from tools.evidence import Chart, Finding
from tools.filters import clients_words, filter_sql, number_sql
from tools.groups import Split, split_for
from tools.measures import basis_note, measure_columns, measure_format, measure_words
from tools.sql import sql
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.cells import (
    Cell,
    cell_labels,
    figure_interval,
    measured_cells,
    ordered,
)
from tools.toolbox.query_clients.leavers import columns_used
from tools.toolbox.query_clients.summaries import figure_sentence, group_summary
from tools.view import View

GROUPS_SHOWN = 100
SCATTER_POINTS = 500
LIKELIEST = (
    "Each client counts wholly under their likeliest product and destination, however unsure that guess is, "
    "which overstates the commonest ones."
)


def client_figures(view: View, arguments: QueryClients) -> list[Finding]:
    catalog, measures = view.catalog, arguments.measures
    splits = [split_for(group, catalog) for group in arguments.group_by]
    cells = ordered(measured_cells(view, arguments, splits), arguments, catalog)
    kept = cells[: arguments.limit or max(GROUPS_SHOWN, view.row_limit(None))]
    names = [measure_words(measure, catalog) for measure in measures]
    formats = [measure_format(measure, catalog) for measure in measures]
    by = f", by {listed(_split_words(split) for split in splits)}" if splits else ""
    if splits:
        summary = group_summary(cells, splits, arguments, names[0], formats[0])
    else:
        summary = " ".join(
            figure_sentence(view, arguments, *pair) for pair in zip(measures, cells[0].figures, strict=True)
        )
    table = _with_intervals(_table(kept, splits, measures, names, formats), kept, measures, catalog)
    finding = Finding(
        **table,
        title=capitalised(listed(names) + by),
        summary=summary,
        understood=f"{listed(names)}, among {clients_words(arguments.where, catalog)}{by}",
        total_rows=len(cells),
        notes=_notes(view, cells, arguments),
        chart=_chart(splits, names) if len(kept) > 1 else None,
        detail=not splits,
    )
    correlations = [measure for measure in measures if measure.stat == "correlation"]
    return [finding, *(_scatter(view, arguments, measure) for measure in correlations)]


def _table(
    cells: list[Cell], splits: list[Split], measures: tuple[Measure, ...], names: list[str], formats: list[Format]
) -> dict[str, list[Any]]:
    sized = Measure(stat="count") not in measures
    return {
        "columns": [*(split.heading for split in splits), *names, *["clients"] * sized],
        "formats": [*["text"] * len(splits), *formats, *["count"] * sized],
        "rows": [
            [*cell_labels(cell, splits), *(figure.value for figure in cell.figures), *[cell.clients] * sized]
            for cell in cells
        ],
    }


def _with_intervals(
    table: dict[str, list[Any]], cells: list[Cell], measures: tuple[Measure, ...], catalog: Catalog
) -> dict[str, list[Any]]:
    for at, measure in enumerate(measures):
        intervals = [figure_interval(measure, cell.figures[at], catalog) for cell in cells]
        if any(intervals):
            table["columns"].append(f"95% interval of {measure_words(measure, catalog)}, in small groups")
            table["formats"].append("text")
            table["rows"] = [[*row, interval] for row, interval in zip(table["rows"], intervals, strict=True)]
    return table


def _split_words(split: Split) -> str:
    return f"whether {split.label(False)}" if split.heading == "group" else split.heading


def _notes(view: View, cells: list[Cell], arguments: QueryClients) -> list[str]:
    catalog, used = view.catalog, columns_used(view, arguments)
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
    rows = view.rows(*query)
    return Finding(
        title=capitalised(f"{y.title} against {x.title}, for a sample of {counted(len(rows))}"),
        columns=[x.title, y.title],
        rows=rows,
        chart=Chart(kind="scatter", x=x.title, y=[y.title]),
        detail=True,
    )
