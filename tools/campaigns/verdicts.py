"""What may be said of a comparison. Causal words are kept for a randomised holdout and a clear result."""

from churn_engine.campaigns.effects import Effect
from churn_engine.data.tables.campaigns import TREATED
from churn_engine.wording import capitalised, counted, formatted, listed
from tools.campaigns.trial import Trial


def title(trial: Trial) -> str:
    campaign = trial.campaign
    if campaign.source == "calls":
        return "the logged calls"
    if campaign.source == "column":
        return "the campaign" if trial.treatment == TREATED else f"“{trial.treatment}”"
    return f"“{campaign.name}”" if trial.treatment == TREATED else f"“{trial.treatment}” in “{campaign.name}”"


def points(value: float) -> str:
    return f"{100 * value:z.{1 if abs(value) >= 0.001 else 2}f}"


def interval(effect: Effect, sign: int = 1) -> str:
    low, high = sorted((sign * effect.low, sign * effect.high))
    return f"95% interval {points(low)} to {points(high)}"


def is_proven(trial: Trial, effect: Effect) -> bool:
    return not trial.is_too_early and trial.is_randomised and effect.is_clear(len(trial.campaign.treatments))


def rates(trial: Trial, effect: Effect) -> str:
    window = trial.campaign.window if trial.view.catalog.is_monthly else None
    during = (
        " so far" if trial.is_under_way else f" within {counted(trial.campaign.horizon, 'month')}" if window else ""
    )
    others = "held out" if trial.campaign.has_control else "others"
    return (
        f"{formatted(effect.treated_mean, 'percent')} of the {effect.treated:,} "
        f"{'reached' if trial.campaign.source == 'calls' else 'treated'} left{during}, "
        f"against {formatted(effect.control_mean, 'percent')} of the {effect.control:,} {others}"
    )


def verdict(trial: Trial, effect: Effect | None = None, among: str = "") -> str:
    """Of the whole trial, or of the `effect` among some of its clients."""
    effect, name = effect or trial.effect, title(trial)
    if trial.is_too_early:
        unfair = "" if trial.is_randomised else f" {capitalised(rates(trial, effect))}. {_not_causal(trial)}"
        return f"It is too early to judge {name}: {_awaited(trial)}.{unfair}"
    if not trial.is_randomised:
        return f"For {name}{among}, {rates(trial, effect)}. {_not_causal(trial)}"
    name = f"{name}, which is still running," if trial.is_under_way else name
    sign = 1 if effect.size >= 0 else -1
    size = f"{points(abs(effect.size))} points"
    if is_proven(trial, effect):
        verb = "lowered" if sign > 0 else "raised"
        return f"{capitalised(name)} {verb} churn{among} by {size} ({interval(effect, sign)}): {rates(trial, effect)}."
    doubt = "too close to chance to call" if effect.low * effect.high > 0 else "within what chance would give"
    return (
        f"{capitalised(name)} shows no clear effect{among}: {rates(trial, effect)}. The gap of {size} "
        f"({interval(effect, sign)}) is {doubt}."
    )


def _awaited(trial: Trial) -> str:
    if window := trial.campaign.window:
        return f"its horizon runs to {window.end:%B %Y}, and the data does not have that month's leavers yet"
    return "the data marks none of its clients as left yet. Refresh it once the horizon is over"


def _not_causal(trial: Trial) -> str:
    what = "calling" if trial.campaign.source == "calls" else "the campaign"
    cause = "no one was held out at random, and those who are chosen for a contact differ from the rest"
    if trial.campaign.has_control:
        uneven = trial.balance["column"][trial.balance["uneven"]][:3]
        cause = f"the groups were not balanced in {listed(trial.view.catalog[name].title for name in uneven)}, so the "
        cause += "holdout does not look randomised"
    return f"This comparison does not show an effect of {what}: {cause}."
