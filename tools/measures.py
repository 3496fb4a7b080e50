"""Measures as SQL and as words."""

from churn_engine.errors import UserError
from churn_engine.wording import Format, format_of
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition, Measure
from tools.catalog import Catalog
from tools.filters import column_sql, conditions, filter_sql, filter_words, number_sql
from tools.sql import Sql, among, sql

AGGREGATES = {
    "sum": "fsum({})",
    "mean": "favg({})",
    "median": "median({})",
    "min": "min({})",
    "max": "max({})",
    "std": "stddev_samp({})",
    "distinct": "count(DISTINCT {})",
}
STAT_WORDS = {
    "share": "share of all",
    "sum": "total",
    "mean": "average",
    "median": "median",
    "min": "lowest",
    "max": "highest",
    "std": "standard deviation of",
    "distinct": "number of different values of",
}


def measure_sql(measure: Measure, catalog: Catalog) -> Sql:
    test = filter_sql(measure.where, catalog)
    if measure.stat == "share":
        weight = number_sql(catalog[measure.column]) if measure.column else Sql("1")
        if measure.where:
            return sql("coalesce(fsum({}) FILTER (WHERE {}), 0) / nullif(fsum({}), 0)", weight, test, weight)
        return sql("fsum({}) / nullif(sum(fsum({})) OVER (), 0)", weight, weight)
    return among(_aggregate(measure, catalog), test)


def _aggregate(measure: Measure, catalog: Catalog) -> Sql:
    if measure.column is None:
        return Sql("count(*)")
    column = catalog[measure.column]
    if measure.other_column is not None:
        return sql("corr({}, {})", number_sql(column), number_sql(catalog[measure.other_column]))
    if column.kind == "date" and measure.stat not in ("distinct", "min", "max", "median"):
        raise UserError(f"{column.name} holds dates. Ask for the earliest, the latest or the median.")
    if measure.percent is not None:
        return sql("quantile_cont({}, {})", number_sql(column), Sql("?", (measure.percent / 100,)))
    as_it_is = measure.stat == "distinct" or column.kind == "date"
    return sql(AGGREGATES[measure.stat], column_sql(column) if as_it_is else number_sql(column))


def basis_sql(measure: Measure, catalog: Catalog) -> Sql:
    """The number of clients that the figure rests on."""
    if measure.column is None:
        return Sql("count(*)")
    known = (Condition(column=measure.other_column, op="present"),) if measure.other_column else ()
    count = sql("count({})", column_sql(catalog[measure.column]))
    return among(count, filter_sql((*measure.where, *known), catalog))


def is_rate(measure: Measure, catalog: Catalog) -> bool:
    """Whether the figure is a share of its own group's clients."""
    if measure.stat == "share":
        return bool(measure.where) and measure.column is None
    return measure.stat == "mean" and catalog[measure.column or ""].kind == "flag"


def measure_columns(measure: Measure, catalog: Catalog) -> list[ProfiledColumn]:
    names = [measure.column, measure.other_column, *(condition.column for condition in conditions(measure.where))]
    return [catalog[name] for name in names if name is not None]


def measure_format(measure: Measure, catalog: Catalog) -> Format:
    if measure.stat == "share" or is_rate(measure, catalog):
        return "percent"
    if measure.column is None or measure.stat == "distinct":
        return "count"
    if measure.stat == "correlation":
        return "metric"
    form = format_of(catalog[measure.column])
    return "number" if form == "text" or (form == "percent" and measure.stat == "sum") else form


def measure_words(measure: Measure, catalog: Catalog) -> str:
    """As in "average balance" or "churn rate"."""
    scope = f" where {filter_words(measure.where, catalog)}" if measure.where else ""
    if measure.column is None:
        return f"{'number' if measure.stat == 'count' else 'share'} of clients{scope}"
    column = catalog[measure.column]
    if measure.other_column is not None:
        return f"correlation of {column.title} with {catalog[measure.other_column].title}{scope}"
    if is_rate(measure, catalog):
        return ("churn rate" if column.role == "label" else f"share of clients where {column.title} is yes") + scope
    if measure.percent is not None:
        return f"{_ordinal(measure.percent)} percentile of {column.title}{scope}"
    stat = {"min": "earliest", "max": "latest"}.get(measure.stat) if column.kind == "date" else None
    stat = stat or STAT_WORDS[measure.stat]
    return f"{stat} {column.title.removeprefix(f'{stat} ')}{scope}"


def _ordinal(number: float) -> str:
    suffix = "th" if 10 < number < 14 else {1.0: "st", 2.0: "nd", 3.0: "rd"}.get(number % 10, "th")
    return f"{number:g}{suffix}"


def basis_note(columns: list[ProfiledColumn]) -> list[str]:
    """Whether the figures that rest on these columns are observed or predicted."""
    predicted = list(dict.fromkeys(column.title for column in columns if column.role == "score"))
    if not predicted:
        return ["Observed in the data, not predicted."]
    return [f"From the models, not observed: {', '.join(predicted)}."]
