"""The columns that a question can use."""

import copy
import datetime
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import pandas as pd

from churn_engine.data.mapping.labels import label_rank
from churn_engine.data.tables.dating import is_birth
from churn_engine.data.vocabulary import is_only, lists
from churn_engine.errors import UserError
from churn_engine.schema import Meaning, Role, Scalar
from churn_engine.wording import listed, near_misses
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, ProfiledColumn
from churn_engine.workspace.records import digest
from tools.access.formulas import Formula, parse_formula
from tools.access.sql import Sql

CHURN_SCORES = ("churn_probability", "p_behavioral", "p_media", "p_strategic")
# Scores that speak of the future, which a client who has left does not have.
FORECASTS = (
    *CHURN_SCORES,
    *("churn_predicted", "risk_tier", "outflow_probability", "predicted_amount", "expected_outflow"),
    *("source_product", "destination"),
)
Reader = Callable[[str, tuple[Any, ...]], list[tuple[Any, ...]]]
_keeping = threading.Lock()


class Catalog:
    """`scope` holds the words that follow "clients" when they are not the whole bank's.

    Arithmetic on columns, such as "balance / salary", is looked up like a column.
    """

    as_of: datetime.date | None = None
    table = Sql("clients")  # the rows among which "the top 100" are ranked
    added: tuple[str, ...] = ()  # the columns of `table` that `clients` lacks
    _reader: Reader | None = None

    def __init__(self, columns: Iterable[ProfiledColumn], scope: str = "") -> None:
        self.scope = scope
        self._columns = {column.name.casefold(): column for column in columns}
        self._fetched: dict[str, tuple[Any, ...]] = {}
        self.empty_tables: dict[str, pd.DataFrame] = {}  # by name, for `View.empty`

    def over(self, reader: Reader, as_of: datetime.date | None) -> Self:
        """With the caller's rows at hand, for conditions such as "above the median" and "joined last month"."""
        bound = copy.copy(self)
        bound._reader, bound.as_of = reader, as_of
        return bound

    def of(self, table: Sql, columns: Sequence[ProfiledColumn] = ()) -> Self:
        """For other rows of the same clients, which may have further columns."""
        other = copy.copy(self)
        other.table, other._columns = table, self._columns | {column.name.casefold(): column for column in columns}
        other.added = (*self.added, *(column.name for column in columns))
        return other

    def with_values(self, column: ProfiledColumn, values: Iterable[Scalar]) -> Self:
        """For naming values that a category had in earlier months, since it lists only the latest month's."""
        unlisted = [value for value in values if str(value) not in map(str, column.values)]
        if column.kind != "category" or not unlisted:
            return self
        return self.of(self.table, [column.model_copy(update={"values": (*column.values, *unlisted)})])

    @property
    def unscoped(self) -> Self:
        """For naming a part of clients who have already been said to be the caller's."""
        plain = copy.copy(self)
        plain.scope = ""
        return plain

    def fetch(self, query: Sql) -> tuple[Any, ...]:
        """The one row of a query, kept, since a run never changes."""
        if self._reader is None:
            raise UserError("Give this condition as a plain number or date.")
        if (key := repr(query)) not in self._fetched:
            (self._fetched[key],) = self._reader(*query)
        return self._fetched[key]

    def keep(self, query: Sql) -> Sql:
        """A table of the query's rows, made at its first use. It is for what every question would work out alike."""
        assert self._reader is not None
        name = f"kept_{digest(repr(query).encode())[:16]}"
        with _keeping:
            if not self._reader("SELECT 1 FROM duckdb_tables() WHERE table_name = ?", (name,)):
                self._reader(f"CREATE TABLE {name} AS {query.text}", query.parameters)
        return Sql(name)

    def underlying(self, names: Iterable[str]) -> list[ProfiledColumn]:
        """The stored columns that these names or formulas read, each once."""
        found = [self[name] for name in names]
        parts = (part for column in found for part in (column.parts if isinstance(column, Formula) else [column]))
        return list(dict.fromkeys(parts))

    def __iter__(self) -> Iterator[ProfiledColumn]:
        return iter(self._columns.values())

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._columns

    def __getitem__(self, name: str) -> ProfiledColumn:
        if name not in self:
            if formula := parse_formula(name, self._columns):
                return formula
            near = near_misses(name, (column.name for column in self))
            remedy = f"Did you mean {listed(near, 'or')}?" if near else "Ask which columns there are."
            raise UserError(f"This data has no column {name!r}. {remedy}")
        return self._columns[name.casefold()]

    def with_role(self, role: Role) -> list[ProfiledColumn]:
        return [column for column in self if column.role == role]

    def meaning(self, meaning: Meaning) -> ProfiledColumn | None:
        return next((column for column in self if column.meaning == meaning), None)

    @property
    def is_monthly(self) -> bool:
        """Whether the clients table has months, and so says when a client left."""
        return bool(self.with_role("month"))

    @property
    def label(self) -> ProfiledColumn | None:
        return next(iter(self.with_role("label")), None)

    @cached_property
    def label_note(self) -> str:
        """Answers speak of leaving, whatever the label. Where it is about something else, this says what they mean."""
        label = self.label
        if label is None or label_rank(label.name, pd.Series(label.values)) > 1:
            return ""
        values = listed(("yes" if value == 1 else str(value) for value in label.yes), "or")
        return f"In this data, “churn” and “leaving” mean that {label.title} is {values}."

    @cached_property
    def identifying(self) -> list[ProfiledColumn]:
        """The columns that say who a client is: their name first, and their date of birth last."""
        return sorted(self.with_role("name"), key=lambda column: (is_birth(column.name), _name_rank(column.name)))

    @property
    def client_name(self) -> ProfiledColumn | None:
        """The one column to show beside the id."""
        return next((column for column in self.identifying if not is_birth(column.name)), None)

    @property
    def manager(self) -> ProfiledColumn | None:
        return next(iter(self.with_role("manager")), None)


def _name_rank(header: str) -> int:
    names, fillers = (lists("roles")["client_names"][part] for part in ("names", "fillers"))
    return next((rank for rank, name in enumerate(names) if is_only(header, [name], fillers)), len(names))


def spellings(column: ProfiledColumn, value: Scalar) -> list[Scalar]:
    """The column's own values that `value` stands for. A flag takes true or false; letter case does not count."""
    if column.kind == "number":
        return [_number(column, value)]
    if not column.values:
        return [str(value)]
    exact = [known for known in column.values if str(known).casefold() == str(value).casefold().removesuffix(".0")]
    if exact:
        return exact
    truth = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}.get(str(value).lower())
    if column.kind == "flag" and truth is not None:
        return list(column.yes) if truth else [known for known in column.values if known not in column.yes]
    if len(column.values) == MAX_LISTED_VALUES or column.role == "score":
        return [value]
    known = "" if column.role == "manager" else f" Its values are {listed(map(str, column.values[:12]))}."
    raise UserError(f"No client has {value!r} as {column.title}.{known}")


def _number(column: ProfiledColumn, value: Scalar) -> float:
    try:
        return float(value)
    except ValueError as error:
        raise UserError(f"{column.name} holds numbers, so it cannot be compared with {value!r}.") from error
