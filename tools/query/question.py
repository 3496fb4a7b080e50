"""A query with its defaults settled: which rows, in which groups, and which of them each figure counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from churn_engine.errors import Unsupported, UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import TRUE, Sql, joined, sql
from tools.arguments import Filter, Group, Measure
from tools.query.bands import ROUND_BANDS
from tools.query.filters import conditions, picks_leavers, tested_names
from tools.query.groups import Split, grouping_names, split_for
from tools.query.measures import is_churn_rate, is_retention, measured_names
from tools.query.operands import is_forecast
from tools.query.periods import EARLIEST, Period, parse_periods
from tools.query.population import Population, history
from tools.query.sources import client_totals, source_rows
from tools.query.time_series import FLOWS
from tools.query.timeline import Timeline, calendar_timeline, daily_timeline, listed_timeline
from tools.view import View


@dataclass(frozen=True)
class Question:
    view: View
    where: Filter = ()
    period: str | None = None
    measures: tuple[Measure, ...] = ()
    groups: tuple[Group, ...] = ()
    displayed: tuple[str, ...] = ()  # columns that a list is ranked by, or a chart draws
    include_leavers: bool = False
    as_stored: bool = False
    bands: int = ROUND_BANDS
    per: str | None = None  # the split within whose groups shares are taken
    given: Population | None = None  # rows to use in place of the run's own

    @cached_property
    def population(self) -> Population:
        if self.given:
            return self.given
        measured = [n for measure in self.measures for n in measured_names(measure)[: 1 if measure.column else None]]
        found = source_rows(
            self.view,
            self.where,
            self._span(),
            measured=[*measured, *self.displayed],
            tested=self.names,
            churn=any(self.names_leavers(measure) for measure in self.measures or (None,)),
            daily=any(group.every == "day" for group in self.groups),
            as_stored=self.as_stored,
        )
        return client_totals(found, self.names) if self._is_by_client(found.catalog) else found

    def _is_by_client(self, catalog: Catalog) -> bool:
        """Whether transactions count as each client's total for the period. A plain sum is the same either way."""
        if not self.measures or self.time_at is not None or self.as_stored:
            return False
        judged = (measure.column for measure in self.measures if measure.stat not in ("sum", "share"))
        tested = (name for measure in self.measures for name in tested_names(measure.where))
        names = [*filter(None, judged), *tested, *self._choosing()]
        return any(column in FLOWS for column in catalog.underlying(names))

    @property
    def catalog(self) -> Catalog:
        return self.population.catalog

    @cached_property
    def columns(self) -> list[ProfiledColumn]:
        """Every stored column that the answer rests on."""
        return self.catalog.underlying(self.names)

    @property
    def names(self) -> list[str]:
        measured = [name for measure in self.measures for name in measured_names(measure)]
        return [*measured, *self.displayed, *self._choosing()]

    @cached_property
    def time_at(self) -> int | None:
        """Which of the groups splits the history."""
        month = {column.name.casefold() for column in self.view.catalog.with_role("month") if not self.as_stored}
        places = [
            at
            for at, group in enumerate(self.groups)
            if group.periods or (group.column.casefold() in month if group.column else group.every)
        ]
        if len(places) > 1:
            raise UserError("Split by time once: by month, quarter or year, or into listed periods.")
        return places[0] if places else None

    @cached_property
    def timeline(self) -> Timeline | None:
        if self.time_at is None:
            return None
        group = self.groups[self.time_at]
        if group.periods:
            return listed_timeline(self._listed(), self.population)
        if group.every == "day":
            return daily_timeline(self.population)
        return calendar_timeline(group.every if isinstance(group.every, str) else "month", self.population)

    @cached_property
    def splits(self) -> list[Split]:
        """Bands are cut to fit the clients that the question is about."""
        counted = self.counts(self.measures[0] if self.measures else None) if self.time_at is None else TRUE
        catalog = self.catalog.of(sql("(FROM ({}) WHERE {})", self.population.rows, counted))
        return [
            self.timeline.split if self.timeline and at == self.time_at else split_for(group, catalog, self.bands)
            for at, group in enumerate(self.groups)
        ]

    def place_of(self, name: str) -> int:
        """Which of the groups splits by this column."""
        for place, (group, split) in enumerate(zip(self.groups, self.splits, strict=True)):
            if name.casefold() in (split.heading, (group.column or "").casefold()):
                return place
        raise UserError(f"Groups can be sorted by a measure or by themselves, and {name} is neither.")

    @cached_property
    def step(self) -> int:
        """The calendar months that a row stands for."""
        return history(self.view).step if self.view.catalog.is_monthly and not self.catalog.added else 1

    def whole(self, *measures: Measure, where: Filter = ()) -> "Question":
        """The same period as one group, for a figure to compare with."""
        return replace(self, where=where, measures=measures, groups=(), given=replace(self.population, where=where))

    def alike(self, measure: Measure) -> "Question":
        """Without its conditions a question may no longer speak of risk, but must still cover the same clients."""
        keeps = self.keeps_leavers(measure)
        return replace(self, given=self.population if keeps else self.population.only(Sql("NOT _left")))

    def counts(self, measure: Measure | None) -> Sql:
        """Which rows a figure is over, or with none a list: a client once, unless it pools the months."""
        tests = [] if self.keeps_leavers(measure) else [Sql("NOT _left")]
        if self.population.months > 1 and not self.pools(measure):
            tests.append(Sql("(_last OR _left)" if self.names_leavers(measure) else "_last"))
        return joined(" AND ", tests) if tests else TRUE

    def pools(self, measure: Measure | None) -> bool:
        """Whether a figure is over all the period's months, as for fees paid, or at its end, as for a balance."""
        if self.catalog.added or (
            measure and (is_churn_rate(measure, self.catalog) or is_retention(measure, self.catalog))
        ):
            return True
        if measure is None or self.names_leavers(measure) or self._span() is None:
            return False
        names = [measure.column] if measure.column else tested_names((*self.where, *measure.where))
        return not all(map(is_state, self.catalog.underlying(names)))

    def keeps_leavers(self, measure: Measure | None) -> bool:
        """A client who has left has no future, and in monthly data is no longer part of the book."""
        if self.include_leavers or self.names_leavers(measure) or self.catalog.label is None:
            return True
        if self.view.catalog.is_monthly:
            return self.pools(measure) and not self._looks_ahead(measure)
        return self.catalog.label in self.columns or not self._looks_ahead(measure)

    def names_leavers(self, measure: Measure | None) -> bool:
        """Whether the question is about who left. "Among those who have not left" is not."""
        label = self.view.catalog.label
        if label is None:
            return False
        if measure and is_retention(measure, self.view.catalog):
            return True
        tests = (*self.where, *(measure.where if measure else ()))
        names = tested_names(tuple(test for test in tests if picks_leavers(test, self.view.catalog) is not False))
        names += [*self.splitting(), *((measure.column, measure.other_column) if measure else ())]
        return label.name.casefold() in {name.casefold() for name in names if name}

    def _looks_ahead(self, measure: Measure | None) -> bool:
        names = [*self._choosing(), *self.displayed, *(measured_names(measure) if measure else ())]
        return any(is_forecast(self.catalog[name], self.catalog) for name in names)

    def _choosing(self) -> list[str]:
        return [*tested_names(self.where), *self.splitting()]

    def splitting(self) -> list[str]:
        return grouping_names(self.groups)

    def _span(self) -> str | Period | None:
        """A split by time, or a condition on the month, looks at all history unless a period is given."""
        if listed := self._listed():
            if self.period:
                raise UserError("Give either a period or periods to compare.")
            return Period(min(period.first for period in listed), max(period.last for period in listed))
        month = {column.name.casefold() for column in self.view.catalog.with_role("month")}
        if not self.as_stored and any(test.column.casefold() in month for test in conditions(self.where)):
            raise UserError("Give the months as the `period`, not as a condition.")
        if self.time_at is None or self.period not in (None, "all"):
            return self.period
        return Period(EARLIEST, 9998 * 12)

    def _listed(self) -> Sequence[Period]:
        texts = tuple(text for group in self.groups for text in group.periods)
        if texts and self.view.manifest.as_of is None:
            raise Unsupported("This data has one row per client. Comparing periods needs a month column.")
        return parse_periods(texts, self.view.manifest.as_of) if self.view.manifest.as_of else []


def is_state(column: ProfiledColumn) -> bool:
    """What a client is or holds, rather than what they did in a month."""
    is_measure = column.kind in ("number", "flag") and column.role in ("input", "ignored")
    return not is_measure or column.meaning is not None or "balance" in column.title
