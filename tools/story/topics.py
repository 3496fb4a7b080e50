"""The business story, as calls of the other tools. What a table cannot support is not asked of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from churn_engine.analysis.association import chance_of_gaps
from churn_engine.errors import Unsupported
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.database import quoted
from tools.access.sql import Sql, sql
from tools.arguments import Arguments, Filter, Group, Measure
from tools.campaigns.known import known_campaigns
from tools.query.filters import clients_words, filter_sql
from tools.query.operands import among_sql
from tools.query.periods import Period
from tools.query.population import history, population
from tools.query.time_series import record_columns
from tools.story.chapters import Topic, against_last_year
from tools.toolbox.campaign_result import CampaignResult
from tools.toolbox.explain_change import ExplainChange
from tools.toolbox.find_pockets import find_pockets
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.survival_curve import SurvivalCurve
from tools.toolbox.value_at_risk.book import ValueAtRisk
from tools.view import View

RECENT_MONTHS = 3
DESTINATIONS = 8
MOST_GROUPS = 30


@dataclass(frozen=True)
class Story:
    """About the caller's clients who pass `where`. `period` is None where the data has no months."""

    view: View
    where: Filter
    period: Period | None
    notes: tuple[str, ...] = ()  # where the data falls short of the period that was asked for

    @classmethod
    def of(cls, view: View, where: Filter = (), period: str | None = None) -> Self:
        """Refuses a condition or a period that this data cannot honour, since each topic would only fall silent."""
        filter_sql(where, view.catalog)
        if view.manifest.has_history and view.catalog.is_monthly:
            people = population(view, where, period or _recent(view), churn=True)
            return cls(view, where, people.period, people.notes)
        if period not in (None, "all"):
            raise Unsupported("This data has one row per client, so it has no periods. Ask without one.")
        return cls(view, where, None)

    @property
    def words(self) -> str:
        return clients_words(self.where, self.view.catalog) + (f" {self.period.during}" if self.period else "")

    def topics(self) -> list[Topic]:
        past = [self.attrition(), self.lost(), self.change(), self.pockets(), self.retention()]
        covered = [topic for topic in past if topic.calls and self.view.catalog.label]
        return [*covered, self.at_risk(), *self.destinations(), *self.campaigns()]

    def attrition(self) -> Topic:
        if self.period is None:
            return Topic("Attrition", (self.rate(),), clients="leavers", of_leavers=True)
        period, earlier = self.period, self.period.shifted(-12)
        is_comparable = period.months <= 12 and earlier.first >= history(self.view).span.first
        lead = self.rate(None, Group(periods=(earlier.code, period.code))) if is_comparable else self.rate(period)
        by_month = self.rate(self._back(24), Group(every="month"))
        return Topic("Attrition over time", (lead, by_month), of_leavers=True, draw=against_last_year)

    def lost(self) -> Topic:
        call = ValueAtRisk(lead="lost", where=self.where, period=_code(self.period))
        return Topic("Clients and money lost", (call,), "clients", "lost", of_leavers=True)

    def change(self) -> Topic:
        """One table shows no change, so there it is where churn is highest."""
        if self.period:
            call = ExplainChange(where=self.where, period=self.period.code)
            return Topic("Where the change came from", (call,), of_leavers=True, title_sentences=2)
        catalog = self.view.catalog
        inputs = [column for column in catalog.with_role("input") if column.kind == "category" and column.values[1:]]
        splits = [*filter(None, [catalog.meaning("region")]), *(c for c in inputs if len(c.values) <= MOST_GROUPS)]
        column = min(splits, key=self._evenness, default=None) if catalog.label else None
        calls = (self.rate(None, Group(column=column.name)),) if column else ()
        return Topic("Where churn is highest", calls, of_leavers=True)

    def _evenness(self, column: ProfiledColumn) -> tuple[float, float]:
        """How easily chance gives its groups' gaps in churn. Where a large bank rules that out, the wider gaps win."""
        catalog, split = self.view.catalog, Sql(quoted(column.name))
        assert catalog.label is not None
        left, known = among_sql(catalog.label, list(catalog.label.yes)), Sql(quoted(catalog.label.name))
        query = sql(
            "SELECT count(*) FILTER ({}), count(*) FROM clients WHERE {} AND {} IS NOT NULL AND {} IS NOT NULL "
            "GROUP BY {} ORDER BY {}",
            *(left, filter_sql(self.where, catalog), known, split, split, split),
        )
        if not (groups := self.view.rows(*query)):
            return 1.0, 0.0
        leavers, clients = np.array(groups).T
        return chance_of_gaps(leavers, clients), -float(np.cov(leavers / clients, fweights=clients, ddof=0))

    def pockets(self) -> Topic:
        """A few months hold too few leavers to confirm a pocket."""
        call = find_pockets.given(where=self.where, period=_code(self._back(12)))
        return Topic("Pockets of high churn", (call,), "hits", "money", of_leavers=True)

    def retention(self) -> Topic:
        if self.period is None:
            return Topic("Retention by tenure", (SurvivalCurve(where=self.where),))
        return Topic("Retention by cohort", (SurvivalCurve(where=self.where, cohort="year"),))

    def at_risk(self) -> Topic:
        return Topic("Money at risk", (ValueAtRisk(where=self.where),), "leavers", "at_risk")

    def destinations(self) -> list[Topic]:
        if "institution" not in (column.name for column in record_columns(self.view)):
            return []
        call = QueryClients(
            where=self.where,
            period=_code(self.period),
            measures=(Measure(stat="sum", column="external_outflow"),),
            group_by=(Group(column="institution"),),
            sort=Sort(),
            limit=DESTINATIONS,
        )
        then = "" if self.where else "How much money was sent to other institutions by month?"
        return [Topic("Where the money went", (call,), money="figure_1", next_question=then)]

    def campaigns(self) -> list[Topic]:
        """The latest one, whatever the period, since its result comes months after it."""
        is_known = self.view.catalog.label and known_campaigns(self.view)
        return [Topic("The latest campaign", (CampaignResult(where=self.where),))] if is_known else []

    def rate(self, period: Period | None = None, *groups: Group) -> Arguments:
        label = self.view.catalog.label
        measure = Measure(stat="mean", column=label.name if label else "churned")
        return QueryClients(where=self.where, period=_code(period), measures=(measure,), group_by=groups)

    def _back(self, months: int) -> Period | None:
        """At least so many months up to the period's end, as far as the data goes."""
        if self.period is None:
            return None
        first = min(self.period.first, self.period.last - months + 1)
        return Period(first, self.period.last).within(history(self.view).span)


def _code(period: Period | None) -> str | None:
    return period.code if period else None


def _recent(view: View) -> Period:
    """The last three months whose leavers are recorded, or the last one if there are not three more before them."""
    record = history(view)
    last = record.last_recorded
    length = RECENT_MONTHS if last - record.span.first + 1 >= 2 * RECENT_MONTHS else 1
    return Period(max(last - max(length, record.step) + 1, record.span.first), last)
