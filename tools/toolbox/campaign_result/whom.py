"""Whom a campaign helped, and whether its groups were alike."""

from typing import Any

import pandas as pd

from churn_engine.campaigns.effects import Effect, clearest_divide, effect_on_rate, effects_differ
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import SMALL_GROUP, capitalised, formatted, listed
from tools.arguments import Group
from tools.campaigns.learning import learn
from tools.campaigns.trial import RISK, Trial
from tools.campaigns.verdicts import interval, points
from tools.evidence import Chart, Finding, plain
from tools.query.groups import group_name, split_for
from tools.query.tables import Heading, in_order, interval_headings, table

TOP = 0.3
CURVES = {"uplift": "by uplift", "risk": "by risk", "random": "at random"}
QINI = (
    "The Qini curve: how many treated clients would have been kept by contacting only the top of each ranking. Each "
    "client's uplift comes from models that never saw them. Uplift is used only if the area under its curve exceeds "
    "those of risk and of a random order beyond chance."
)


def effect_headings(trial: Trial) -> list[Heading]:
    others = "held out" if trial.campaign.has_control else "others"
    return [
        Heading("treated", "treated", "count"),
        Heading("control", others, "count"),
        Heading("treated_rate", "churn, treated", "percent"),
        Heading("control_rate", f"churn, {others}", "percent"),
        Heading("effect", "fall in churn" if trial.is_randomised else "gap", "points"),
        *interval_headings("points"),
    ]


def effect_cells(effect: Effect) -> list[Any]:
    rates = effect.treated_mean, effect.control_mean
    return [effect.treated, effect.control, *rates, effect.size, effect.low, effect.high]


def telling_group(trial: Trial) -> Group | None:
    """A larger effect among the riskier is no news, so the score is not tried."""
    before = trial.traits.drop(columns=RISK, errors="ignore")
    name = clearest_divide(before, trial.clients["treated"], trial.clients["left"])
    if name is None:
        return None
    is_number = trial.view.catalog[name].kind == "number" and before[name].nunique() > 2
    return Group(column=name, bands=(float(before[name].median()),) if is_number else None)


def by_group(trial: Trial, clients: pd.DataFrame, group: Group) -> Finding:
    split = split_for(group, trial.view.catalog, bands=4)
    if split.overlaps:
        raise UserError("Groups that may overlap cannot be compared here. Ask for each on its own.")
    parts = clients.groupby(trial.before({"key": split.key})["key"][clients.index].astype(object), dropna=False)
    compared = [(key, part) for key, part in in_order(parts) if part["treated"].nunique() > 1]
    effects = {key: effect_on_rate(part["left"], part["treated"]) for key, part in compared}
    large = {key: effect for key, effect in effects.items() if min(effect.treated, effect.control) >= SMALL_GROUP}
    noun = "effect" if trial.is_randomised else "gap"
    summary = f"By {split.heading}, there are too few clients to compare the {noun}."
    if len(large) > 1:
        most, least = (
            f"{group_name(trial.view, split, key)} ({points(large[key].size)} points, {interval(large[key])})"
            for key in (pick(large, key=lambda key: large[key].size) for pick in (max, min))
        )
        summary = f"By {split.heading}, the {noun} differs no more than chance would make it. It is largest for {most}."
        if effects_differ(list(large.values())):
            summary = f"The {noun} differs by {split.heading}: it is largest for {most} and smallest for {least}."
    return table(
        effect_headings(trial),
        [[split.cell(key), *effect_cells(effect)] for key, effect in effects.items()],
        split,
        title=f"By {split.heading}",
        summary=summary,
        chart=Chart(kind="bar", x=split.column_key, y=["effect"], intervals={"effect": ("low", "high")}),
        notes=["A positive figure is less churn among the treated. Groups with no one to compare with are left out."],
    )


def uplift_finding(trial: Trial) -> Finding:
    name = f"“{trial.treatment}”" if trial.campaign.treatments[1:] else "it"
    title = f"Whom {name} helps"
    try:
        learned = learn(trial)
    except Unsupported as reason:
        return Finding(title=title, summary=str(reason), columns=[], rows=[], detail=True)
    model, opening = learned.model, "There" if name == "it" else f"For {name} there"
    summary = f"{opening} is nothing to target: ranking by uplift does not beat ranking by risk beyond chance."
    if model.beats_risk:
        tops = (model.top(scores, TOP) for scores in (model.uplift_, model.risk_))
        by_uplift, rival = (points(effect_on_rate(model.left_[top], model.treated_[top]).size) for top in tops)
        titles = listed(trial.view.catalog[name].title for name in model.leading_columns())
        summary = (
            f"{capitalised(name)} helps some clients more than others{titles and f', going mostly by {titles}'}. "
            f"On held-out rows, churn fell by {by_uplift} points among the top {TOP:.0%} by uplift, against {rival} "
            f"among the riskiest {TOP:.0%}. So uplift × value is the better ranking."
        )
    curves = [Heading(key, f"kept, {how}", "count") for key, how in CURVES.items()]
    return table(
        [Heading("share", "share contacted", "percent"), *curves],
        model.qini().to_numpy().tolist(),
        title=f"{title}: the Qini curve",
        summary=summary,
        chart=Chart(kind="line", x="share", y=list(CURVES)),
        notes=[QINI],
    )


def balance_finding(trial: Trial) -> Finding:
    balance, catalog = trial.balance, trial.view.catalog
    uneven = listed(catalog[name].title for name in balance["column"][balance["uneven"]])
    summary = f"The groups differed beforehand in {uneven}." if uneven else "The groups were balanced beforehand."
    rows = [
        [catalog[name].title + (f": {formatted(value, 'text')}" if plain(value) is not None else ""), *figures]
        for name, value, *figures in balance[["column", "value", "treated", "control", "gap"]].to_numpy()
    ]
    return table(
        {"column": "text", "treated, mean": "number", "others, mean": "number", "gap in standard deviations": "metric"},
        rows,
        title="The groups before the campaign",
        summary=summary if trial.is_randomised and rows else "",
        detail=True,
    )
