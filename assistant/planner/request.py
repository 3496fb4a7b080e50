"""One ask, bound to the table: what a plan means, and what a follow-up or a click changes."""

from typing import Any, Literal, Self

from churn_engine.schema import Strict
from tools.arguments import Filter, Group
from tools.query.filters import tested_names
from tools.toolbox.what_if.arguments import Change


class Unclear(Exception):
    """The question cannot be answered as it was read. The message says why, or asks back."""


class Request(Strict):
    """`head` is a head of the plan language, or the name of a tool that is reached by its examples."""

    head: str
    topic: str = ""  # which value, or which metric
    explained: bool = False  # why the figure changed
    columns: tuple[str, ...] = ()
    group: Filter = ()  # whose share, or whose profile
    against: Filter = ()
    clients: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    of: str | None = None
    by: tuple[Group, ...] = ()
    where: Filter = ()
    periods: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    having: tuple[tuple[Literal["size", "figure"], str, float | Literal["overall"]], ...] = ()
    order: Literal["highest", "lowest"] | None = None
    sort: str | None = None
    top: int | None = None
    top_percent: float | None = None
    nth: int | None = None
    per: str | None = None
    show: tuple[str, ...] = ()
    running: bool = False
    chart: str | None = None
    settings: dict[str, Any] = {}  # arguments that only one tool takes, under its names

    @property
    def stated(self) -> dict[str, Any]:
        """The parts that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value != DEFAULTS[name]}

    @property
    def split_columns(self) -> tuple[str, ...]:
        """The columns to show, and those that the splits rest on."""
        tested = (name for split in self.by for where in (split.where, *split.groups) for name in tested_names(where))
        return tuple(dict.fromkeys([*self.show, *(split.column for split in self.by if split.column), *tested]))

    @property
    def time_splits(self) -> tuple[Group, ...]:
        return tuple(split for split in self.by if split.every and not split.column)

    @property
    def named(self) -> set[str]:
        """Every column that the request names."""
        tested = tested_names((*self.where, *self.group, *self.against))
        others = filter(None, [self.of, self.sort, self.per, *(change.column for change in self.changes)])
        return {*self.columns, *self.split_columns, *self.given, *tested, *others}

    def changed(self, **parts: Any) -> Self:
        return self.model_copy(update=parts)

    def without(self, *names: str) -> Self:
        return self.changed(**{name: DEFAULTS[name] for name in names})


DEFAULTS = {name: field.default for name, field in Request.model_fields.items()}
Requests = tuple[Request, ...]


class Part(Strict):
    """A part of the reading as the chat shows it: its words, and for each caption the whole question that it asks."""

    words: str
    edits: dict[str, str]


class Understanding(Strict):
    """What the log keeps of a turn's reading, for the turns that follow."""

    requests: Requests = ()
    parts: tuple[Part, ...] = ()
    choices: dict[str, Requests] = {}  # those of a question back
    gap: tuple[str, str] | None = None  # the question before and after the words that a reply is to supply
