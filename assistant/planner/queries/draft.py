"""A query in the making."""

from dataclasses import dataclass, field

from assistant.planner.clauses.conditions import is_outcome, where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.context import Context
from assistant.planner.language.tags import Tag, Tags, Unclear, first, of_kind
from assistant.planner.queries.comparison import Comparison
from assistant.planner.queries.ranking import Order
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Filter, Group, Measure
from tools.toolbox.query_clients.arguments import QueryClients


@dataclass
class Draft:
    """Each step takes the tags that it uses out of `tags`. The tests that remain are the filter."""

    tags: Tags
    context: Context
    base: QueryClients | None  # the query that a follow-up edits
    comparison: Comparison | None
    order: Order | None
    measures: list[Measure] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    kept: Filter = ()  # inherited
    notes: list[str] = field(default_factory=list)

    def has(self, *kinds: str) -> bool:
        return first(self.tags, *kinds) is not None

    def take(self, *tags: Tag) -> None:
        self.tags = [tag for tag in self.tags if tag not in tags]

    def column(self, name: str) -> ProfiledColumn:
        return self.context.view.catalog[name]

    @property
    def where(self) -> Filter:
        compared = self.comparison.where if self.comparison else ()
        return tuple(dict.fromkeys([*self.kept, *where_of(self.tags), *compared]))

    @property
    def is_split(self) -> bool:
        return bool(self.groups or self.comparison)

    @property
    def outcomes(self) -> Tags:
        """The tests of whether clients left, or are predicted to."""
        return [tag for tag in of_kind(self.tags, "test") if is_outcome(tag, self.context.view.catalog)]

    @property
    def topic(self) -> Tag | None:
        """A bare "churn" or "retention", which may be what is asked about and not a condition."""
        return next((tag for tag in self.outcomes if tag.value in ("named", "topic")), None)

    @property
    def split_columns(self) -> set[str]:
        compared = self.comparison or Comparison()
        tests = [
            *compared.where,
            *(test for part in (*compared.sides, *(g.where for g in self.groups)) for test in part),
        ]
        return columns_of(tuple(tests)) | {group.column for group in self.groups if group.column}

    @property
    def limit(self) -> int | None:
        limits = {int(tag.numbers[0]) for tag in of_kind(self.tags, "limit")}
        if len(limits) > 1:
            raise Unclear("How many rows do you want? I found more than one number for that.")
        return limits.pop() if limits else None
