"""Whom to contact for a budget, what it should return, and the holdout needed to find out."""

from typing import NamedTuple

from churn_engine.campaigns.planning import POWER
from churn_engine.wording import a_chance, counted, formatted, listed, sentences
from tools.campaigns.learning import latest_measured
from tools.campaigns.plan import ASSUMED_SAVE_RATE, CampaignPlan, Plan
from tools.campaigns.verdicts import is_proven, title
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.tables import Heading, table
from tools.scores.churn_model import chance_warning
from tools.tool import tool
from tools.view import View

STEPS = 8
RETURNS = [
    Heading("contacts", "contacts", "count"),
    Heading("kept", "clients kept", "about"),
    Heading("value_kept", "value kept", "estimate"),
    Heading("cost", "cost", "money"),
    Heading("net", "net return", "estimate"),
]
LISTED = [
    Heading("client_id", "client id", "text"),
    Heading("churn_probability", "churn probability", "percent"),
    Heading("worth", "worth if kept", "estimate"),
    Heading("effect", "fall in risk if contacted", "percent"),
    Heading("net", "expected net return", "estimate"),
]
METHOD = (
    "A contact is expected to return the fall in the client's chance of leaving, times their worth, less its cost. "
    "The table is for contacting everyone down to each size, with no holdout. These are forecasts from assumptions: "
    "only a holdout shows what a contact does."
)


@tool("Plan a campaign with a budget of 5,000", "How large should the holdout be?")
def campaign_plan(view: View, arguments: CampaignPlan) -> list[Finding]:
    """Whom to contact for a budget or capacity, the net return by list size, and the holdout needed. Omit unknowns."""
    plan = Plan.of(view, arguments)
    contacts = plan.sizes[0]
    ranked = f"uplift (learned from “{plan.learned.trial.campaign.name}”)" if plan.learned else "churn probability"
    busy = f"Left out: {counted(plan.busy)} in a running campaign, snoozed or lately reached."
    main = table(
        RETURNS,
        [[size, *plan.returns.loc[size, [heading.key for heading in RETURNS[1:]]]] for size in _sizes(plan)],
        title="Expected return by list size",
        summary=sentences(
            _lead(plan),
            _limit(plan),
            _assumed(plan),
            _measured(view, plan),
            _learning(plan) if contacts else "",
            chance_warning(view),
        ),
        understood=f"a campaign among {clients_words(arguments.where, view.catalog)}, by {ranked} × worth",
        chart=Chart(kind="line", x="contacts", y=["net"]),
        notes=[METHOD, busy] if plan.busy else [METHOD],
        next_questions=["What should we do to keep clients?", "Did the last campaign work?"],
    )
    if not contacts:
        return [main, _assumptions(plan)]
    return [main, _list(view, plan, ranked), _assumptions(plan), _figures(plan)]


def _sizes(plan: Plan) -> list[int]:
    """Even, round steps to well past the best size, with the sizes that the answer names."""
    named = {plan.sizes[0], plan.paying, min(plan.affordable or 0, len(plan.clients))}
    end = min(max(2 * plan.paying, *named, 100), len(plan.clients))
    step = max(int(float(f"{end / STEPS:.1g}")), 1)
    return sorted({*range(0, end + 1, step), *named})


def _lead(plan: Plan) -> str:
    (contacts, held_out), expected = plan.sizes, plan.expected
    if plan.affordable == 0:
        return f"The budget does not cover one contact at {formatted(plan.cost, 'money')}."
    if not contacts:
        best = formatted(max(plan.clients["gain"].iloc[0], 0), "estimate")
        return (
            f"No campaign pays: a contact costs {formatted(plan.cost, 'money')}, and the best would keep about {best}."
        )
    held = f" and hold out {held_out:,} more" if held_out else ""
    return (
        f"Contact {counted(contacts)}{held}, at a cost of {formatted(expected['cost'], 'money')}. That should keep "
        f"about {formatted(expected['kept'], 'about')} of them, worth {formatted(expected['value_kept'], 'estimate')}: "
        f"a net {'return' if expected['net'] >= 0 else 'loss'} of about {formatted(abs(expected['net']), 'estimate')}."
    )


def _limit(plan: Plan) -> str:
    if not plan.sizes[0]:
        return ""
    if not plan.paying:
        return "No contact is expected to pay for itself."
    everyone, best = len(plan.clients), formatted(plan.returns["net"].max(), "estimate")
    where = (
        f"All {everyone:,} would pay" if plan.paying == everyone else f"It stops paying after {counted(plan.paying)}"
    )
    if plan.affordable and plan.affordable > plan.sizes[0] and not plan.given.capacity:
        return f"{where}, though the budget would cover {plan.affordable:,}."
    return f"{where}." if plan.paying == sum(plan.sizes) else f"{where}, for a net return of about {best}."


class Assumption(NamedTuple):
    name: str
    value: str
    origin: str  # "assumed", "given", or where it was measured
    words: str = ""


def _stated(plan: Plan) -> list[Assumption]:
    given, cost, worth = plan.given, formatted(plan.cost, "money"), plan.worth.words
    cost_origin = "assumed" if given.cost_per_contact is None else "given"
    worth_origin = "assumed" if plan.worth.is_assumed else "given"
    return [
        Assumption("cost per contact", cost, cost_origin, f"a contact costs {cost}"),
        Assumption("value per client", worth, worth_origin, f"a client is worth {worth}"),
        _effect(plan),
    ]


def _effect(plan: Plan) -> Assumption:
    if plan.learned:
        origin = f"measured in “{plan.learned.trial.campaign.name}”"
        return Assumption("effect of a contact", "each client's uplift", origin)
    rate = f"{100 * (plan.given.save_rate or ASSUMED_SAVE_RATE):g}%"
    origin = "given" if plan.given.save_rate else "assumed"
    return Assumption("save rate", rate, origin, f"a contact keeps {rate} of those who would leave")


def _assumed(plan: Plan) -> str:
    assumed = [item.words for item in _stated(plan) if item.origin == "assumed"]
    source = plan.learned and plan.learned.trial.campaign.name
    ranking = f"Clients are ranked by uplift × value, as learned from “{source}”." if source else ""
    return sentences(ranking, f"Assumed, until you give your own figures: {listed(assumed)}." if assumed else "")


def _measured(view: View, plan: Plan) -> str:
    """Another campaign may have been of another kind, so its save rate is offered and not used."""
    trial = None if plan.given.save_rate or plan.learned else latest_measured(view)
    if trial is None or trial.effect.size <= 0 or not is_proven(trial, trial.effect):
        return ""
    return f"For comparison, {title(trial)} kept {trial.effect.size / trial.effect.control_mean:.0%}."


def _learning(plan: Plan) -> str:
    (contacts, held_out), design = plan.sizes, plan.design
    size, each = contacts + held_out, design.each_needed()
    if each is None:
        return "No effect is expected, so a holdout would have none to detect."
    chance = a_chance(float(design.power(contacts, held_out))) if held_out else ""
    if (needed := design.holdout_needed(size)) is None:
        return sentences(
            f"The campaign is too small to learn from: detecting this effect takes {each:,} contacted and as many held "
            "out.",
            f"This holdout has {chance} of showing it." if held_out else "",
        )
    if held_out >= needed:
        return f"The holdout is large enough to learn from: it has {chance} of showing this effect."
    so_far = f"; {held_out:,} give {chance}" if held_out else ""
    return f"To detect this effect, hold out {needed:,} of the {size:,}{so_far}."


def _list(view: View, plan: Plan, ranked: str) -> Finding:
    first = plan.listed.head(view.row_limit(None)).assign(net=lambda rows: rows["gain"] - plan.cost)
    return table(
        LISTED,
        first[["client_id", "risk", "worth", "effect", "net"]].to_numpy().tolist(),
        title="Whom to contact",
        total_rows=len(plan.listed),
        notes=[f"Ranked by {ranked} × worth. A holdout is drawn from this list when it is launched, under Campaigns."],
    )


def _assumptions(plan: Plan) -> Finding:
    rows = [[item.name, item.value, item.origin] for item in _stated(plan)]
    return table({"assumption": "text", "is": "prose", "source": "text"}, rows, title="Assumptions", detail=True)


def _figures(plan: Plan) -> Finding:
    (contacts, held_out), design = plan.sizes, plan.design
    figures = {
        RETURNS[0]: contacts,
        Heading("held_out", "held out", "count"): held_out,
        **{heading: plan.expected[heading.key] for heading in RETURNS[1:]},
        Heading("paying", "contacts that pay", "count"): plan.paying,
        Heading("control_rate", "churn if left alone", "percent"): design.control_rate,
        Heading("treated_rate", "churn if contacted", "percent"): design.treated_rate,
        Heading("holdout_needed", "holdout needed", "count"): design.holdout_needed(contacts + held_out),
        Heading("each_needed", "needed in each of two equal groups", "count"): design.each_needed(),
    }
    note = f"The sizes needed give an {POWER:.0%} chance of a result that chance alone would give once in 100."
    labels = {"holdout_needed": {"None": "More than half"}}
    return table(
        [*figures], [[*figures.values()]], title="The plan in figures", notes=[note], detail=True, labels=labels
    )
