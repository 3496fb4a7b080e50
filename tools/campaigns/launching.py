"""Freezing a plan's list. It writes to the log, so it is a person's act and no tool."""

import pandas as pd

from churn_engine.campaigns.planning import draw_holdout
from churn_engine.errors import UserError
from churn_engine.workspace.campaigns import Launch, keep_ids, record_launch
from churn_engine.workspace.records import digest
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import Caller
from tools.access.database import quoted
from tools.campaigns.known import known_campaigns
from tools.campaigns.plan import CampaignPlan, Plan
from tools.campaigns.running import next_month
from tools.query.periods import first_day
from tools.view import View

RISK_BANDS, WORTH_BANDS = 5, 3


def fingerprint(plan: Plan) -> str:
    """Tells whether a list is still the one that a person saw."""
    return digest(repr([plan.sizes, plan.listed["client_id"].tolist()]).encode())[:16]


def launch(workspace: Workspace, caller: Caller, name: str, given: CampaignPlan, seen: str | None = None) -> str:
    """Returns the name as it is logged. `seen` is the `fingerprint` of the list that the person approved."""
    name, records = " ".join(name.split()), workspace.records
    with records.transaction():  # so that two launches cannot take the same clients
        view = View.now(workspace, caller)
        if name.casefold() in {campaign.name.casefold() for campaign in known_campaigns(View.now(workspace))}:
            raise UserError(f"There is already a campaign named {name!r}. Choose another name.")
        plan = Plan.of(view, given)
        if seen not in (None, fingerprint(plan)):
            raise UserError("The list has changed since it was shown. Look at the plan again, then launch it.")
        if not plan.sizes[0]:
            raise UserError("This plan contacts no one. Change its assumptions, or give a number of contacts.")
        # The log's position makes each launch a new draw, which nobody chooses.
        strata, seed = _strata(view, plan.listed), view.manifest.settings.seed + view.key.position
        is_held = draw_holdout(strata, plan.sizes[1], seed)
        start = next_month(view) if view.catalog.is_monthly else None
        frozen = Launch(
            run=view.key.run,
            plan=given.model_dump(mode="json", exclude_defaults=True),
            seed=seed,
            strata=list(strata.columns.drop("client_id")),
            start=first_day(start) if start else None,
            horizon_months=view.manifest.settings.triad.horizon_months,
            treated=keep_ids(records, strata["client_id"][~is_held]),
            control=keep_ids(records, strata["client_id"][is_held]),
        )
        record_launch(records, caller.user, name, frozen)
    return name


def _strata(view: View, listed: pd.DataFrame) -> pd.DataFrame:
    strata = listed[["client_id"]].assign(
        risk=(listed["risk"].rank(pct=True) * RISK_BANDS - 1e-9) // 1,
        worth=(listed["worth"].rank(pct=True) * WORTH_BANDS - 1e-9) // 1,
    )
    if manager := view.catalog.manager:
        books = dict(view.rows(f"SELECT client_id, {quoted(manager.name)} FROM clients"))
        strata["manager"] = strata["client_id"].map(books)
    return strata
