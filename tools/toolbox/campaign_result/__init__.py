"""Whether a campaign worked, for whom, and what it returned."""

from typing import Annotated

from pydantic import Field

from churn_engine.data.tables.campaigns import CONTROL, arm_of
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import listed
from tools.analyses.selecting import required_label, tested
from tools.arguments import Condition, Group, PeriodText, Where
from tools.campaigns.known import Campaign, known_campaigns
from tools.campaigns.trial import trials
from tools.campaigns.worth import Economics
from tools.evidence import Finding
from tools.query.periods import parse_period
from tools.tool import tool
from tools.toolbox.campaign_result.answer import Result
from tools.view import View

NONE_KNOWN = (
    "No campaign or call is on record, so there is no effect to measure. Launch one with a holdout on the Campaigns "
    "page, or add a campaigns table with client_id, campaign and group (treated or control)."
)


class CampaignResult(Economics):
    campaign: Annotated[str | None, Field(description='A name or treatment, or "calls". Default: the latest')] = None
    period: PeriodText = None
    where: Where = ()
    group: Group | None = None


@tool("Did the campaign work?", "Whom did the campaign help?")
def campaign_result(view: View, arguments: CampaignResult) -> list[Finding]:
    """A campaign's effect on churn and money against its holdout, its return, and whom it helps. Also logged calls."""
    label, known = required_label(view.catalog), known_campaigns(view)
    if not known:
        raise Unsupported(NONE_KNOWN)
    if label in tested(view.catalog, arguments.where) or (arguments.group and arguments.group.column == label.name):
        raise UserError("Who left is the campaign's outcome, so it cannot choose or split its clients.")
    arguments = _without_group_column(known, arguments)
    name, period = arguments.campaign, arguments.period
    if period and not name and _named(known, period):
        name, period = period, None
    fitting = _started_in(view, _named(known, name) if name else known, period)
    if not fitting:
        names = listed(repr(campaign.name) for campaign in known)
        raise UserError(f"No campaign fits {name or period!r}. There is {names}.")
    found = sorted(trials(view, fitting[0]), key=lambda trial: not _says(trial.treatment, name or ""))
    others = [campaign for campaign in known if campaign is not fitting[0]]
    return Result(found, arguments, arguments.where).findings(arguments.group, others)


def _without_group_column(known: list[Campaign], arguments: CampaignResult) -> CampaignResult:
    """A condition on the column of groups names a treatment, and a split by it is what the answer has anyway."""
    columns = {campaign.name.casefold(): campaign for campaign in known if campaign.source == "column"}
    for test in arguments.where:
        if isinstance(test, Condition) and test.op in ("=", "in") and (named := columns.get(test.column.casefold())):
            arms = [arm for value in test.values if (arm := arm_of(named.name, value)) != CONTROL]
            where = tuple(part for part in arguments.where if part is not test)
            arguments = arguments.model_copy(update={"where": where, "campaign": next(iter(arms), named.name)})
    is_by_arm = arguments.group and (arguments.group.column or "").casefold() in columns
    return arguments.model_copy(update={"group": None}) if is_by_arm else arguments


def _says(text: str, name: str) -> bool:
    return f" {' '.join(name.casefold().split())}" in f" {text.casefold()}"


def _named(known: list[Campaign], name: str) -> list[Campaign]:
    exact = [campaign for campaign in known if campaign.name.casefold() == name.casefold()]
    return exact or [one for one in known if any(_says(text, name) for text in (one.name, *one.treatments))]


def _started_in(view: View, known: list[Campaign], text: str | None) -> list[Campaign]:
    if text is None:
        return known
    if view.manifest.as_of is None:
        raise UserError("This data has no dates. Name the campaign instead of a period.")
    period = parse_period(text, view.manifest.as_of)
    return [campaign for campaign in known if campaign.window and period.first <= campaign.window.first <= period.last]
