"""How every tool makes a table, and splits the rows of a DataFrame into groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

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

Part = TypeVar("Part")
Rows = list[list[Any]]

AGE_BANDS = (30, 40, 50, 60)
MOST_NUMBERS_UNBANDED = 12
MOST_GROUPS = 50


class Heading(NamedTuple):
    """`key` outlasts any rewording."""

    key: str
    words: str
    form: Format


CLIENTS, LEAVERS = Heading("clients", "clients", "count"), Heading("leavers", "leavers", "count")


def interval_headings(form: Format) -> list[Heading]:
    return [Heading("low", "95% interval from", form), Heading("high", "95% interval to", form)]


def table(
    columns: Sequence[Heading] | Mapping[str, Format], rows: Iterable[Any], split: Split | None = None, **fields: Any
) -> Finding:
    """In a mapping, each heading is its own key. A `split` puts a column for its groups first."""
    headings = [Heading(name, name, columns[name]) for name in columns] if isinstance(columns, Mapping) else [*columns]
    if split:
        headings.insert(0, Heading(split.column_key, split.heading, "text"))
    keys, words, forms = map(list, zip(*headings, strict=True))
    return Finding(column_keys=keys if keys != words else [], columns=words, formats=forms, rows=[*rows], **fields)


def span(ends: Iterable[float] | None, form: Format = "percent") -> str:
    """An interval in words, if there is one."""
    return " to ".join(formatted(end, form) for end in (() if ends is None else ends))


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


def groups(rows: pd.DataFrame, split: Split) -> list[tuple[Any, pd.DataFrame]]:
    """Each group's label, which is None for blanks, and its rows."""
    return [(split.cell(key), part) for key, part in in_order(rows.groupby("group", dropna=False))]


def in_order(pairs: Iterable[tuple[Any, Part]]) -> list[tuple[Any, Part]]:
    """Groups in their natural order, under the keys that SQL gave them: pandas makes 3.0 of a 3 beside a blank."""
    keyed = ((int(key) if isinstance(key, float) and key.is_integer() else plain(key), part) for key, part in pairs)
    return sorted(keyed, key=lambda pair: natural_order(pair[0]))


def group_words(split: Split, label: Any) -> str:
    return f"{split.heading} blank" if label is None else split.words(label)


def figures_by_group(rows: pd.DataFrame, split: Split | None, figures: Callable[[pd.DataFrame], Rows]) -> Rows:
    """The figures of all the rows, or those of each group after its label."""
    return [[label, *row] for label, part in groups(rows, split) for row in figures(part)] if split else figures(rows)


def by(split: Split | None) -> str:
    return f", by {split.heading}" if split else ""
