"""Every campaign that can be measured, whichever way the product came to know of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from churn_engine.data.tables.campaigns import CONTROL, TREATED, arms, holds_groups
from tools.access.database import quoted
from tools.access.sql import Sql
from tools.campaigns.running import Launched, launched, next_month
from tools.query.groups import month_sql
from tools.query.periods import Period, month_number
from tools.view import View

LOGGED_CALLS = "Logged calls"
MONTH = month_sql(Sql("date")).text


@dataclass(frozen=True, eq=False)
class Campaign:
    """`members` has a row for each client: `client_id`, `group`, and `month` of contact and `cost`, which may be blank.

    A group is `CONTROL`, or else a treatment. It is blank for a client who is listed in two.
    """

    name: str
    source: Literal["launch", "table", "column", "calls"]
    members: pd.DataFrame
    horizon: int
    launched: Launched | None = None

    @property
    def has_control(self) -> bool:
        return bool((self.members["group"] == CONTROL).any())

    @property
    def treatments(self) -> list[str]:
        return sorted(set(self.members["group"].dropna()) - {CONTROL})

    @property
    def window(self) -> Period | None:
        """From the first contact to the end of the last client's horizon."""
        months = self.members["month"].dropna()
        return Period(int(months.min()), int(months.max()) + self.horizon - 1) if len(months) else None


def known_campaigns(view: View) -> list[Campaign]:
    """Of the caller's clients, latest first, and the logged calls last."""
    horizon = view.manifest.settings.triad.horizon_months
    past = [*_in_columns(view, horizon), *_in_table(view, horizon)]
    past.sort(key=lambda campaign: (campaign.window.first if campaign.window else 0, campaign.name))
    found = [*_logged_calls(view, horizon), *past, *(_of_launch(view, launch) for launch in launched(view))]
    return [campaign for campaign in reversed(found) if campaign.treatments]


def _members(client_ids: object, group: object, month: object = None, cost: object = None) -> pd.DataFrame:
    columns = {"client_id": client_ids, "group": group, "month": month, "cost": cost}
    members = pd.DataFrame(columns).astype({"client_id": "str", "group": "str", "month": float, "cost": float})
    return members.sort_values("client_id", ignore_index=True)


def _of_launch(view: View, frozen: Launched) -> Campaign:
    (treated, control), start = frozen.ids(view), frozen.launch.start
    groups = [TREATED] * len(treated) + [CONTROL] * len(control)
    members = _members(treated + control, groups, month_number(start) if start else None)
    visible = view.frame(f"SELECT DISTINCT client_id FROM {view.all_rows}")["client_id"]
    return Campaign(frozen.name, "launch", members.merge(visible.astype("str")), frozen.launch.horizon_months, frozen)


def _in_table(view: View, horizon: int) -> Iterator[Campaign]:
    if not view.has_table("campaigns"):
        return
    rows = view.frame(
        f"""SELECT campaign, client_id, if(count(DISTINCT "group") = 1, min("group"), NULL) AS arm,
        min({MONTH})::DOUBLE AS month, sum(cost) AS cost FROM (SELECT DISTINCT * FROM campaigns) GROUP BY 1, 2"""
    )
    for name, listed in rows.groupby("campaign"):
        # Held-out clients often have no date. Both groups must be watched over the same months.
        month = listed["month"].min() if listed["month"].hasnans else listed["month"]
        yield Campaign(str(name), "table", _members(listed["client_id"], listed["arm"], month, listed["cost"]), horizon)


def _in_columns(view: View, horizon: int) -> Iterator[Campaign]:
    for column in view.catalog:
        if column.role in ("ignored", "input") and holds_groups(column.name, pd.Series(column.values)):
            when = month_sql(Sql("month")).text if view.catalog.is_monthly else "0"
            rows = view.frame(f"SELECT client_id, {when} AS month, {quoted(column.name)} AS arm FROM {view.all_rows}")
            rows = rows.assign(arm=arms(column.name, rows["arm"])).sort_values("month")
            start = rows["month"][rows["arm"].notna() & (rows["arm"] != CONTROL)].min()
            firsts = rows[rows["month"] >= start].dropna().drop_duplicates("client_id")
            month = start if start > rows["month"].min() else None
            yield Campaign(column.name, "column", _members(firsts["client_id"], firsts["arm"], month), horizon)


def _logged_calls(view: View, horizon: int) -> Iterator[Campaign]:
    """A call falls in the month after the data that the caller had before them."""
    reached = [call for call in view.contacts(ever=True) if call.data["outcome"] == "reached"]
    runs = {call.subject: call.data["run"] for call in reversed(reached)}  # of each client's first call
    if runs:
        then = {run: view.of_run(run) for run in set(runs.values())}
        months = [next_month(then[run] or view) if view.catalog.is_monthly else None for run in runs.values()]
        yield Campaign(LOGGED_CALLS, "calls", _members(list(runs), TREATED, months), horizon)
