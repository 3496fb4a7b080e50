"""Tables of figures for the rows of a DataFrame, whole or by group."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.wording import Format, formatted
from tools.access.catalog import Catalog
from tools.access.sql import sql
from tools.arguments import Group
from tools.evidence import Finding, plain
from tools.query.bands import even_edges
from tools.query.filters import column_sql
from tools.query.groups import Split, natural_order, split_for

Rows = list[list[Any]]

AGE_BANDS = (30, 40, 50, 60)
MOST_NUMBERS_UNBANDED = 12
MOST_GROUPS = 50


def split_by(name: str | None, catalog: Catalog) -> Split | None:
    """A column's values, or its bands where it has many."""
    if name is None:
        return None
    column = catalog[name]
    if column.role == "month":
        return Split(column.title, sql("strftime({}, '%Y-%m')", column_sql(column)), str)
    if column.kind == "text" or (column.kind == "category" and len(column.values) > MOST_GROUPS):
        raise UserError(f"{column.name} has too many values to compare. Choose a column with at most {MOST_GROUPS}.")
    is_wide = (column.maximum or 0) - (column.minimum or 0) > MOST_NUMBERS_UNBANDED
    if not is_wide and (column.kind != "number" or column.whole_numbers):
        return split_for(Group(column=name), catalog)
    return split_for(
        Group(column=name, bands=AGE_BANDS if is_wide and column.meaning == "age" else even_edges(column)), catalog
    )


def groups(rows: pd.DataFrame, split: Split) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Each group's label, which is None for blanks, and its rows."""
    found = {plain(key): part for key, part in rows.groupby("group", dropna=False)}
    for key in sorted(found, key=natural_order):
        yield None if key is None else split.label(key), found[key]


def group_words(split: Split, label: Any) -> str:
    return f"{split.heading} blank" if label is None else split.words(label)


def span(ends: Sequence[float] | None, form: Format = "percent") -> str:
    """An interval in words, if there is one."""
    return " to ".join(formatted(end, form) for end in ends or ())


def figures_by_group(rows: pd.DataFrame, split: Split | None, figures: Callable[[pd.DataFrame], Rows]) -> Rows:
    """The figures of all the rows, or those of each group after its label."""
    return [[label, *row] for label, part in groups(rows, split) for row in figures(part)] if split else figures(rows)


def split_columns(split: Split | None, columns: dict[str, Format]) -> dict[str, Format]:
    return {split.heading: "text", **columns} if split else columns


def by(split: Split | None) -> str:
    return f", by {split.heading}" if split else ""


def table(columns: Mapping[str, Format], rows: Rows, **fields: Any) -> Finding:
    return Finding(columns=list(columns), formats=list(columns.values()), rows=rows, **fields)
