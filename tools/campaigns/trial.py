"""One treatment of a campaign against its comparison: who was in it, what they were like before, and who left."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from churn_engine.campaigns.effects import Effect, balance, effect_on_rate
from churn_engine.data.tables.campaigns import CONTROL, holds_groups, says
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, sql
from tools.analyses.selecting import COMPARABLE_KINDS, required_label
from tools.arguments import Filter
from tools.campaigns.known import Campaign
from tools.campaigns.running import is_open
from tools.query.filters import column_sql, filter_sql, number_sql
from tools.query.groups import month_sql
from tools.query.operands import aliased
from tools.query.periods import first_day
from tools.view import View

RISK = "churn_probability"


def outcome_columns(view: View) -> list[ProfiledColumn]:
    """In a table without months, such columns as `conversion` tell what came of the campaign."""
    if view.catalog.is_monthly:
        return []
    figures = [column for column in view.catalog if column.kind in ("number", "flag")]
    return [column for column in figures if column.role in ("input", "ignored") and says(column.name, "outcomes")]


def traits(view: View) -> dict[str, Sql]:
    """What may decide whom to contact: the churn model's inputs, and its score where that predates the outcome."""
    barred = {column.name for column in outcome_columns(view)}
    columns = [
        column
        for column in view.catalog.with_role("input")
        if column.kind in COMPARABLE_KINDS and column.name not in barred
        if view.manifest.settings.triad.use_age or column.meaning not in ("age", "age_group")
        if not holds_groups(column.name, pd.Series(column.values))
    ]
    if RISK in view.catalog and view.catalog.is_monthly:
        columns.append(view.catalog[RISK])
    return {
        trait.name: sql("{}::VARCHAR", column_sql(trait)) if trait.kind == "category" else as_float(trait)
        for trait in columns
    }


def as_float(column: ProfiledColumn) -> Sql:
    return sql("({})::DOUBLE", number_sql(column))


def by_client(view: View, values: Mapping[str, Sql], source: Sql) -> pd.DataFrame:
    columns = aliased({"client_id": Sql("client_id"), **values})
    return view.frame(*sql("SELECT {} FROM {}", columns, source)).set_index("client_id")


@dataclass(frozen=True, eq=False)
class Trial:
    """Without a control group, the comparison is with all other clients of the time."""

    view: View
    campaign: Campaign
    treatment: str

    def __hash__(self) -> int:
        """Alike for the same rows of the same run, so that what was learned from them is kept between questions."""
        members = int(pd.util.hash_pandas_object(self.campaign.members).sum())
        run = self.view.cache_folder, self.view.key.run, self.view.manifest.data_hash, self.view.caller.book
        return hash((*run, self.campaign.name, self.treatment, members))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trial) and hash(self) == hash(other)

    @cached_property
    def _at_launch(self) -> View | None:
        """A table without months is overwritten, so only the launch's own run has the clients as they were."""
        launched = self.campaign.launched
        return self.view.of_run(launched.launch.run) if launched and not self.view.catalog.is_monthly else None

    @cached_property
    def _listed(self) -> pd.DataFrame:
        members = self.campaign.members.set_index("client_id")
        compared = members[members["group"].isin([self.treatment, CONTROL])]
        compared = compared.assign(treated=compared["group"] != CONTROL)
        if self.campaign.has_control:
            return compared
        first = members["month"].min()
        others = self._rows_before(first, {}).index.difference(members.index)
        return pd.concat([compared, pd.DataFrame({"treated": False, "month": first}, others)])

    @cached_property
    def clients(self) -> pd.DataFrame:
        """By id: `treated`, `left`, `month` and `cost`, without those who had left before, or whose label is blank."""
        view, listed = self.view, self._listed
        left = as_float(required_label(view.catalog))
        if not view.catalog.is_monthly:
            return listed.join(by_client(view, {"left": left}, Sql("clients"))).dropna(subset="left")
        query = sql("SELECT client_id, min({}) FROM history WHERE {} = 1 GROUP BY 1", month_sql(Sql("month")), left)
        left_in = pd.Series(dict(view.rows(*query)), dtype=float).reindex(listed.index)
        end = (listed["month"] + self.campaign.horizon).fillna(np.inf)
        return listed.assign(left=(left_in < end).astype(float))[~(left_in < listed["month"])]

    def passing(self, where: Filter) -> pd.DataFrame:
        """Those of `clients` who passed before their contact."""
        if not where:
            return self.clients
        passes = sql("coalesce({}, FALSE)", filter_sql(where, self.view.catalog))
        return self.clients[self.before({"passes": passes})["passes"].isin([True])]

    @property
    def set_aside(self) -> int:
        return len(self._listed) - len(self.clients) + int(self.campaign.members["group"].isna().sum())

    def before(self, values: Mapping[str, Sql]) -> pd.DataFrame:
        """These values for `clients`, in the month before their contact."""
        months = self.clients.groupby("month", dropna=False).groups
        parts = [self._rows_before(month, values).reindex(ids) for month, ids in months.items()]
        return pd.concat(parts or [self._rows_before(np.nan, values)]).reindex(self.clients.index)

    def _rows_before(self, month: float, values: Mapping[str, Sql]) -> pd.DataFrame:
        source = Sql("clients")
        if self.view.manifest.has_history and not np.isnan(month):
            then = "SELECT coalesce(max(month) FILTER (month < ?), min(month)) FROM all_history"
            source = Sql(f"history WHERE month = ({then})", (first_day(int(month)),))
        elif self.view.catalog.is_monthly:
            source = Sql("(FROM history QUALIFY month = min(month) OVER (PARTITION BY client_id))")
        return by_client(self._at_launch or self.view, values, source)

    @cached_property
    def traits(self) -> pd.DataFrame:
        known = (self._at_launch or self.view).catalog
        return self.before({name: value for name, value in traits(self.view).items() if name in known})

    @cached_property
    def balance(self) -> pd.DataFrame:
        return balance(self.traits, self.clients["treated"])

    @property
    def is_randomised(self) -> bool:
        """A launch is known to be. Any other control group is believed unless it plainly differed beforehand."""
        return self.campaign.has_control and (self.campaign.source == "launch" or not self.balance["uneven"].any())

    @property
    def is_too_early(self) -> bool:
        if window := self.campaign.window:
            return is_open(self.view, window.last)
        return self.campaign.source == "launch" and not self.clients["left"].any()

    @property
    def is_under_way(self) -> bool:
        """A table without months cannot say how far it reaches, so it gives a result even while a launch runs."""
        launched = self.campaign.launched
        return self.is_too_early or (launched is not None and launched.is_running(self.view))

    @property
    def is_measured(self) -> bool:
        """Whether its effect can be known."""
        return self.is_comparable and not self.is_too_early and self.is_randomised

    @property
    def is_comparable(self) -> bool:
        return bool(self.clients["treated"].nunique() == 2)

    @cached_property
    def effect(self) -> Effect:
        return effect_on_rate(self.clients["left"], self.clients["treated"])


def trials(view: View, campaign: Campaign) -> list[Trial]:
    """One for each treatment. Among several, the one with the largest effect is first."""
    found = [Trial(view, campaign, treatment) for treatment in campaign.treatments]
    return sorted(found, key=lambda trial: -trial.effect.size if trial.is_comparable else 1)
