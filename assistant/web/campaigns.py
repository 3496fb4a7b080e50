"""The Campaigns page: plan one, freeze its list, and see how each turned out."""

from typing import Annotated, Any

from fastapi import APIRouter, Form
from starlette.responses import Response

from assistant.web.group_chooser import SEPARATOR, chosen_group, offers_choices
from assistant.web.visit import Visit, Visiting, go_to, needs
from churn_engine.errors import UserError
from churn_engine.workspace.campaigns import record_stop
from tools.campaigns.known import known_campaigns
from tools.campaigns.launching import fingerprint, launch
from tools.campaigns.plan import ASSUMED_SAVE_RATE, CampaignPlan, Plan
from tools.campaigns.running import launched
from tools.campaigns.worth import ASSUMED_COST
from tools.toolbox.campaign_result import CampaignResult

router = APIRouter(prefix="/campaigns")

AMOUNTS = ("budget", "capacity", "cost_per_contact", "value_per_client")
PERCENTS = ("margin", "save_rate", "holdout")
USUAL_HOLDOUT = "20"


@router.get("")
def campaigns_page(visit: Visiting, name: str = "") -> Response:
    names = [campaign.name for campaign in known_campaigns(visit.view)]
    chosen = name if name in names else next(iter(names), "")
    running = {launch.name for launch in launched(visit.view) if launch.is_running(visit.view)}
    result = visit.show(CampaignResult(campaign=chosen)) if chosen else None
    return visit.page("campaigns", names=names, chosen=chosen, is_running=chosen in running, result=result)


def _typed(visit: Visit) -> CampaignPlan:
    """A blank field leaves the figure to be assumed."""
    form = {"holdout": USUAL_HOLDOUT, **visit.request.query_params}
    given: dict[str, Any] = {name: form[name] for name in AMOUNTS if form.get(name)}
    for name in (name for name in PERCENTS if form.get(name)):
        if not form[name].replace(".", "", 1).isdecimal() or float(form[name]) > 100:
            raise UserError(f"Give the {name.replace('_', ' ')} as a percentage from 0 to 100.")
        given[name] = float(form[name]) / 100
    return CampaignPlan(**given, where=chosen_group(form.get("group", "")))


@router.get("/plan")
def plan_page(visit: Visiting) -> Response:
    given = _typed(visit)
    panel = visit.show(given)
    plan = Plan.of(visit.view, given) if panel.evidence else None
    columns = filter(offers_choices, visit.view.catalog)
    return visit.page(
        "campaign_plan",
        typed={"holdout": USUAL_HOLDOUT, **visit.request.query_params},
        assumed={"cost_per_contact": f"{ASSUMED_COST:g}", "save_rate": f"{100 * ASSUMED_SAVE_RATE:g}"},
        groups=[column for column in columns if column.role in ("input", "score", "manager")],
        separator=SEPARATOR,
        panel=panel,
        plan=plan,
        seen=plan and fingerprint(plan),
    )


@router.post("/launch", dependencies=[needs("run campaigns")])
def launch_campaign(
    visit: Visiting, name: Annotated[str, Form()], plan: Annotated[str, Form()], seen: Annotated[str, Form()]
) -> Response:
    logged = launch(visit.workspace, visit.caller, name, CampaignPlan.model_validate_json(plan), seen)
    return go_to("/campaigns", name=logged)


@router.post("/stop", dependencies=[needs("run campaigns")])
def stop_campaign(visit: Visiting, name: Annotated[str, Form()]) -> Response:
    record_stop(visit.workspace.records, visit.caller.user, name)
    return go_to("/campaigns", name=name)
