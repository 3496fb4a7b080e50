"""Measures as SQL and as words."""

import datetime
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import Format, format_of, formatted, ordinal
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.arguments import Condition, Filter, Measure
from tools.query.filters import clients_words, column_sql, number_sql, picks_leavers, tested_names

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
    "share": "share of",
    "sum": "total",
    "mean": "average",
    "median": "median",
    "min": "lowest",
    "max": "highest",
    "std": "standard deviation of",
    "distinct": "number of different values of",
}


def aggregate_sql(measure: Measure, catalog: Catalog) -> Sql:
    """Any figure of a column but its share."""
    column = catalog[measure.column or ""]
    if measure.other_column is not None:
        if catalog[measure.other_column] == column:
            raise UserError(f"A correlation takes two different columns, and both are {column.title}. Name another.")
        return sql("corr({}, {})", number_sql(column), number_sql(catalog[measure.other_column]))
    if column.kind == "date" and measure.stat not in ("distinct", "min", "max", "median"):
        raise UserError(f"{column.name} holds dates. Ask for the earliest, the latest or the median.")
    if measure.percent is not None:
        return sql("quantile_cont({}, {})", number_sql(column), Sql("?", (measure.percent / 100,)))
    as_it_is = measure.stat == "distinct" or column.kind == "date"
    return sql(AGGREGATES[measure.stat], column_sql(column) if as_it_is else number_sql(column))


def is_rate(measure: Measure, catalog: Catalog) -> bool:
    """Whether the figure is a share of its own group's clients."""
    if measure.stat == "share":
        return bool(measure.where) and measure.column is None
    return measure.stat == "mean" and catalog[measure.column or ""].kind == "flag"


def is_churn_rate(measure: Measure, catalog: Catalog) -> bool:
    return measure.stat == "mean" and catalog[measure.column or ""].role == "label"


def is_retention(measure: Measure, catalog: Catalog) -> bool:
    """The share of clients who stayed, which over months is one less the churn rate."""
    is_share = measure.stat == "share" and measure.column is None and len(measure.where) == 1
    return is_share and picks_leavers(measure.where[0], catalog) is False


def measured_names(measure: Measure) -> list[str]:
    return [name for name in (measure.column, measure.other_column, *tested_names(measure.where)) if name]


def counted_by(measure: Measure) -> Filter:
    """The conditions whose share a rate is."""
    return (Condition(column=measure.column, op="=", values=(True,)),) if measure.column else measure.where


def measure_format(measure: Measure, catalog: Catalog) -> Format:
    if measure.stat == "share" or is_rate(measure, catalog):
        return "percent"
    if measure.column is None or measure.stat == "distinct":
        return "count"
    if measure.stat == "correlation":
        return "metric"
    if catalog[measure.column].kind == "date":
        return "text"
    form = format_of(catalog[measure.column])
    return "number" if form == "text" or (form == "percent" and measure.stat == "sum") else form


def value_text(measure: Measure, value: Any, catalog: Catalog) -> str:
    is_date = isinstance(value, datetime.date)
    return f"{value:%Y-%m-%d}" if is_date else formatted(value, measure_format(measure, catalog))


def measure_words(measure: Measure, catalog: Catalog) -> str:
    """As in "average balance" or "churn rate"."""
    if is_retention(measure, catalog):
        return "retention rate"
    who = clients_words(measure.where, catalog.unscoped) if measure.where else ""
    running = "running " if measure.running else ""
    if measure.column is None:
        return f"{running}{'number' if measure.stat == 'count' else 'share'} of {who or 'clients'}"
    link = "held by" if measure.stat == "share" else "among" if is_rate(measure, catalog) else "of"
    return running + figure_words(measure, catalog) + (f" {link} {who}" if who else "")


def figure_words(measure: Measure, catalog: Catalog) -> str:
    """The figure of a column, whoever it is about."""
    column = catalog[measure.column or ""]
    if measure.other_column is not None:
        return f"correlation of {column.title} with {catalog[measure.other_column].title}"
    if is_churn_rate(measure, catalog):
        return "churn rate"
    if is_rate(measure, catalog) or (column.kind == "flag" and measure.stat == "sum"):
        who = clients_words(counted_by(measure), catalog.unscoped)
        return f"{'number' if measure.stat == 'sum' else 'share'} of {who}"
    if measure.percent is not None:
        return f"{ordinal(measure.percent)} percentile of {column.title}"
    if measure.stat == "sum" and column.name == "churn_probability":
        return "expected number of leavers"
    stat = {"min": "earliest", "max": "latest"}.get(measure.stat) if column.kind == "date" else None
    stat = stat or STAT_WORDS[measure.stat]
    return f"{stat} {column.title.removeprefix(f'{stat} ')}"


def basis_note(columns: list[ProfiledColumn]) -> list[str]:
    """Whether the figures that rest on these columns are observed or predicted."""
    predicted = list(dict.fromkeys(column.title for column in columns if column.role == "score"))
    if not predicted:
        return ["Observed in the data, not predicted."]
    return [f"From the models, not observed: {', '.join(predicted)}."]
