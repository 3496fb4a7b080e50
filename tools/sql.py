"""Pieces of SQL that carry their own parameters, so that no value is ever pasted into a query."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Sql(NamedTuple):
    """A piece of SQL with the values for its `?` marks."""

    text: str
    parameters: tuple[Any, ...] = ()


def sql(template: str, *parts: Sql) -> Sql:
    """The template with each `{}` filled by a part, in order."""
    parameters = tuple(value for part in parts for value in part.parameters)
    return Sql(template.format(*(part.text for part in parts)), parameters)


def joined(separator: str, parts: Iterable[Sql]) -> Sql:
    pieces = list(parts)
    return sql(separator.join(["{}"] * len(pieces)), *pieces)
