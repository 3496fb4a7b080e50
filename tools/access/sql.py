"""Pieces of SQL that carry their own parameters, so that no value is ever pasted into a query."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Sql(NamedTuple):
    """A piece of SQL with the values for its `?` marks."""

    text: str
    parameters: tuple[Any, ...] = ()


TRUE = Sql("TRUE")


def sql(template: str, *parts: Sql) -> Sql:
    """The template with each `{}` filled by a part, in order."""
    parameters = tuple(value for part in parts for value in part.parameters)
    return Sql(template.format(*(part.text for part in parts)), parameters)


def joined(separator: str, parts: Iterable[Sql]) -> Sql:
    pieces = list(parts)
    return sql(separator.join(["{}"] * len(pieces)), *pieces)


def among(aggregate: Sql, test: Sql) -> Sql:
    """An aggregate of the rows that pass. DuckDB would copy the columns even for a filter that passes all."""
    return aggregate if test == TRUE else sql("{} FILTER (WHERE {})", aggregate, test)
