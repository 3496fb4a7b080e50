"""The tables of figures and of points, and their charts."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from churn_engine.errors import UserError
from churn_engine.wording import Format, capitalised, counted, format_of
from tools.access.sql import Sql, joined, sql
from tools.arguments import Measure
from tools.evidence import Chart, Finding
from tools.query.cells import Cell, Figure, keyed_rows, overall, shares
from tools.query.filters import filter_sql, number_sql
from tools.query.groups import Split
from tools.query.measures import is_churn_rate, is_rate, measure_format, measure_words
from tools.query.question import Question
from tools.query.tables import Heading, span, table
from tools.toolbox.query_clients.arguments import ChartKind

UNSURE_GROUP = 100  # a figure from fewer clients comes with its interval
MOST_BARS = 24
COUNT = Measure(stat="count")
POINTS = 500


class TableColumn(NamedTuple):
    key: str
    heading: str
    form: Format
    cells: list[Any]


def figure_table(
    question: Question, cells: list[Cell], measured: list[Cell], adjusted: Mapping[tuple[Any, ...], float]
) -> dict[str, Any]:
    """A finding's fields for `cells`, which are some of the `measured` ones."""
    groups = list(_group_columns(question, cells))
    columns = [*groups, *_figure_columns(question, cells), *_companions(question, cells, measured)]
    if adjusted:
        rates = [adjusted.get(cell.keys) for cell in cells]
        columns.append(TableColumn("adjusted", "rate, others held equal", "percent", rates))
    return {
        "columns": [column.heading for column in columns],
        "column_keys": [column.key for column in columns],
        "formats": [column.form for column in columns],
        "rows": list(zip(*(column.cells for column in columns), strict=True)),
        "labels": {
            column.key: {cell: capitalised(split.words(cell)) for cell in column.cells if cell is not None}
            for column, split in zip(groups, question.splits, strict=True)
            if split.column is None
        },
    }


def _group_columns(question: Question, cells: list[Cell]) -> Iterator[TableColumn]:
    keys = [split.column_key for split in question.splits]
    for at, (key, split) in enumerate(zip(keys, question.splits, strict=True)):
        labels = [split.cell(cell.keys[at]) for cell in cells]
        yield TableColumn(key if keys.index(key) == at else f"{key}_{at + 1}", split.heading, "text", labels)


def _figure_columns(question: Question, cells: list[Cell]) -> Iterator[TableColumn]:
    for at, measure in enumerate(question.measures):
        name, form = measure_words(measure, question.catalog), measure_format(measure, question.catalog)
        yield TableColumn(f"figure_{at + 1}", name, form, [cell.figures[at].value for cell in cells])


def _companions(question: Question, cells: list[Cell], measured: list[Cell]) -> Iterator[TableColumn]:
    """What a reader would ask next about the first figure: of how many, what share, how sure."""
    first, figures = question.measures[0], [cell.figures[0] for cell in cells]
    is_churn = is_churn_rate(first, question.catalog)
    if is_churn:
        yield TableColumn("leavers", "leavers", "count", [figure.hits for figure in figures])
    omits_leavers = not question.keeps_leavers(first) and question.keeps_leavers(COUNT)
    if COUNT not in question.measures or omits_leavers:
        is_average = any(figure.months > 1 for figure in figures)
        heading = "average clients" if is_average else "current clients" if omits_leavers else "clients"
        yield TableColumn("clients", heading, "count", [cell.clients for cell in cells])
    if is_churn:
        yield from _churn_columns(question, figures)
    has_share = any(measure.stat == "share" for measure in question.measures)
    is_total = first.stat == "sum" and not first.running and all((cell.figures[0].value or 0) >= 0 for cell in measured)
    if (first == COUNT or is_total) and not has_share and len(question.splits) > (1 if question.timeline else 0):
        share = dict(zip((cell.keys for cell in measured), shares(question, measured, 0), strict=True))
        per = question.per if len(question.splits) > 1 else None
        heading = f"share of its {question.splits[question.place_of(per)].heading}" if per else "share"
        yield TableColumn("share", heading, "percent", [share[cell.keys] for cell in cells])
    is_part = first.stat == "count" and not question.splits and (question.where or first.where)
    if is_part and (total := everyone(question, first)):
        yield TableColumn("share", "share of all", "percent", [figures[0].value / total])
        yield TableColumn("all", "all clients", "count", [total])
    for at, measure in enumerate(question.measures):
        intervals = [figure_interval(measure, cell.figures[at], question) for cell in cells]
        if any(intervals) and not (is_churn and at == 0) and not question.timeline:
            heading = f"95% interval of {measure_words(measure, question.catalog)}, in small groups"
            yield TableColumn(f"interval_{at + 1}", heading, "prose", intervals)


def _churn_columns(question: Question, figures: list[Figure]) -> Iterator[TableColumn]:
    if question.population.period and any(figure.months * question.step != 12 for figure in figures):
        yield TableColumn("annualised", "annualised", "percent", [annualised(figure, question) for figure in figures])
    ends = [figure.rate_interval if figure.basis else (None, None) for figure in figures]
    yield TableColumn("low", "95% interval from", "percent", [low for low, _ in ends])
    yield TableColumn("high", "95% interval to", "percent", [high for _, high in ends])


def everyone(question: Question, count: Measure) -> int:
    """The clients whom a count would cover without its conditions; 0 where it runs over months or records."""
    is_flow = question.names_leavers(count) or (question.pools(count) and question.population.months > 1)
    if question.catalog.added or (question.catalog.is_monthly and is_flow):
        return 0
    return int(overall(question.alike(count), COUNT).value)


def annualised(figure: Figure, question: Question) -> Any:
    return None if figure.value is None else figure.value * 12 / (figure.months * question.step)


def figure_interval(measure: Measure, figure: Figure, question: Question) -> str:
    """A small group's 95% interval for a rate or a mean, in words; otherwise nothing."""
    if figure.value is None or figure.clients >= UNSURE_GROUP:
        return ""
    if is_rate(measure, question.catalog):
        low, high = figure.rate_interval
    elif figure.spread is not None:
        from scipy.special import stdtrit

        half = stdtrit(figure.basis - 1, 0.975) * figure.spread / figure.basis**0.5
        column = question.catalog[measure.column or ""]
        ends = (-np.inf if column.minimum is None else column.minimum, column.maximum)
        low, high = np.clip([figure.value - half, figure.value + half], *ends)
    else:
        return ""
    return span((low, high), measure_format(measure, question.catalog))


def chart_for(question: Question, keys: list[str], asked: ChartKind | None, cells: list[Cell]) -> Chart | None:
    """Time, if there is any, runs across."""
    places = sorted(range(len(question.splits)), key=lambda place: place != question.time_at)
    if asked and (len(places) > 2 or (asked == "heatmap" and len(places) < 2)):
        raise UserError("A heat map takes two groups, and a bar or line chart one or two.")
    if len(places) > 2 or measure_format(question.measures[0], question.catalog) == "text":
        return None
    x, *series = (keys[place] for place in places)
    has_ends = "low" in keys and not series
    return Chart(
        kind=asked or _usual_kind(question.splits[places[0]], len({cell.keys[places[0]] for cell in cells})),
        x=x,
        y=["figure_1"],
        series=series[0] if series else None,
        intervals={"figure_1": ("low", "high")} if has_ends else {},
        reference=_overall_rate(cells) if has_ends and not (question.timeline or question.splits[0].overlaps) else None,
    )


def _overall_rate(cells: list[Cell]) -> tuple[str, float] | None:
    clients = sum(cell.figures[0].clients for cell in cells)
    return ("All groups", sum(cell.figures[0].hits for cell in cells) / clients) if clients else None


def _usual_kind(across: Split, count: int) -> ChartKind:
    is_calendar = across.column is None and across.is_ordered and not across.overlaps
    return "line" if (is_calendar and count > 2) or (across.is_ordered and count > MOST_BARS) else "bar"


def scatter(question: Question, pair: Measure, *, grouped: bool = False) -> Finding:
    """`pair` is the columns' correlation. If `grouped`, the first split gives the colours."""
    catalog = question.catalog
    x, y = catalog[pair.column or ""], catalog[pair.other_column or ""]
    split = question.splits[0] if grouped else None
    query = sql(
        f"SELECT {{}} FROM ({{}}) WHERE {{}} AND {{}} ORDER BY md5(client_id), _month LIMIT {POINTS}",
        joined(", ", [number_sql(x), number_sql(y), Sql("_key0" if split else "NULL")]),
        keyed_rows(question, question.population.rows) if split else question.population.rows,
        question.counts(pair),
        filter_sql(pair.where, catalog),
    )
    points = question.view.rows(*query)
    headings = [Heading("x", x.title, format_of(x)), Heading("y", y.title, format_of(y))]
    if split:
        headings.append(Heading(split.column_key, split.heading, "text"))
    return table(
        headings,
        [[*point, split.cell(key)] if split else point for *point, key in points],
        title=capitalised(f"{y.title} against {x.title}, for a sample of {counted(len(points))}"),
        chart=Chart(kind="scatter", x="x", y=["y"], series=split.column_key if split else None),
    )
