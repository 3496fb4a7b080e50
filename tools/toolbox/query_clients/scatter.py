"""Two columns against each other, for a sample of the clients."""

from churn_engine.wording import capitalised, counted, format_of
from tools.access.sql import Sql, joined, sql
from tools.arguments import Measure
from tools.evidence import Chart, Finding
from tools.query.cells import keyed_rows
from tools.query.filters import filter_sql, number_sql
from tools.query.question import Question

POINTS = 500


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
    colour = (split.column.name if split.column else split.heading) if split else None
    return Finding(
        title=capitalised(f"{y.title} against {x.title}, for a sample of {counted(len(points))}"),
        columns=[x.title, y.title, *([split.heading] if split else ())],
        column_keys=["x", "y", *filter(None, [colour])],
        formats=[format_of(x), format_of(y), *(["text"] if split else ())],
        rows=[[*point, None if key is None else split.label(key)] if split else point for *point, key in points],
        chart=Chart(kind="scatter", x="x", y=["y"], series=colour),
    )
