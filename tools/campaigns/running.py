"""The campaigns that were launched here, and the clients whom a running campaign has a claim on."""

import datetime
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine.data.tables.campaigns import CONTROL
from churn_engine.workspace.campaigns import Launch
from tools.access.sql import Sql, sql
from tools.arguments import Filter
from tools.query.filters import current_sql
from tools.query.operands import among_ids
from tools.query.periods import first_day, month_number
from tools.query.population import history
from tools.scores.ranking import Ranking
from tools.view import View


def next_month(view: View) -> int | None:
    """The first month that the data does not hold whole, if it has months."""
    as_of = view.manifest.as_of
    return month_number(as_of + datetime.timedelta(days=1)) if as_of and view.manifest.has_history else None


def is_open(view: View, last_month: int) -> bool:
    """Whether the leavers of that month are still to come."""
    coming = next_month(view)
    if coming is None:
        return False
    return last_month >= coming or (
        last_month == coming - 1 and view.catalog.is_monthly and bool(history(view).unrecorded)
    )


@dataclass(frozen=True)
class Launched:
    name: str
    launch: Launch
    at: str
    position: int
    is_stopped: bool

    def ids(self, view: View) -> tuple[list[str], list[str]]:
        """The treated and the held out, of every book."""
        treated, control = (
            view.content(key).decode().splitlines() for key in (self.launch.treated, self.launch.control)
        )
        return treated, control

    def is_running(self, view: View) -> bool:
        """Data without months cannot say when the horizon is over, so there the calendar does."""
        start, horizon = self.launch.start, self.launch.horizon_months
        if self.is_stopped:
            return False
        if start and view.catalog.is_monthly:
            return is_open(view, month_number(start) + horizon - 1)
        return bool(pd.Timestamp(view.key.asked_on) < pd.Timestamp(self.at[:10]) + pd.DateOffset(months=horizon))


def launched(view: View) -> list[Launched]:
    """Oldest first."""
    entries = view.campaign_entries()
    stopped = {entry.subject for entry in entries if entry.data["action"] == "stop"}
    return [
        Launched(launch.subject, Launch.model_validate(data), launch.at, launch.position, launch.subject in stopped)
        for launch in entries
        if (data := dict(launch.data)).pop("action") == "launch"
    ]


@dataclass(frozen=True)
class Running:
    """Each holds a campaign's name by client. `waiting` are the treated of a launch whom nobody has reached yet."""

    held_out: dict[str, str]
    treated: dict[str, str]
    waiting: dict[str, str]

    @classmethod
    def of(cls, view: View) -> Self:
        now = cls({}, {}, {})
        for client_id, name, group in _open_rows(view):
            (now.held_out if group == CONTROL else now.treated)[client_id] = name
        for campaign in launched(view):
            if not campaign.is_running(view):
                continue
            treated, control = campaign.ids(view)
            since = (entry for entry in view.contacts() if entry.position > campaign.position)
            reached = {entry.subject for entry in since if entry.data["outcome"] == "reached"}
            now.held_out.update(dict.fromkeys(control, campaign.name))
            now.treated.update(dict.fromkeys(treated, campaign.name))
            now.waiting.update({client: campaign.name for client in treated if client not in reached})
        return now

    def callable_sql(self, view: View, where: Filter = ()) -> Sql:
        """True for the clients who belong on a call list."""
        return sql(
            "{} AND NOT {}", current_sql(where, view.catalog), among_ids({*view.resting_clients(), *self.held_out})
        )

    def call_order(self, ranking: Ranking) -> Sql:
        usual = Sql(f"{ranking.order}, client_id")
        return sql("{} DESC, {}", among_ids(self.waiting), usual) if self.waiting else usual

    def notice(self, client_id: str) -> str:
        if name := self.held_out.get(client_id):
            return (
                f"Client {client_id} is held out of the campaign “{name}”, so do not reach out. If they ask for help, "
                "serve them as ever."
            )
        name = self.waiting.get(client_id)
        return f"Client {client_id} is to be contacted for the campaign “{name}”." if name else ""


def _open_rows(view: View) -> list[tuple[str, str, str]]:
    """The rows of the campaigns table whose horizon the data has not reached."""
    coming = next_month(view)
    if coming is None or not view.has_table("campaigns"):
        return []
    since = first_day(coming - view.manifest.settings.triad.horizon_months + 1)
    return view.rows(
        """SELECT client_id, campaign, "group" FROM campaigns
        QUALIFY coalesce(date, min(date) OVER (PARTITION BY campaign)) >= ? ORDER BY ALL""",
        [since],
    )
