"""A campaign's result as tables and sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from churn_engine.campaigns.effects import Effect, effect_on_amount, effect_on_rate
from churn_engine.errors import UserError
from churn_engine.wording import Format, bulleted, capitalised, counted, formatted, sentences
from tools.arguments import Filter, Group
from tools.campaigns.known import Campaign
from tools.campaigns.trial import Trial, as_float, outcome_columns, trials
from tools.campaigns.verdicts import is_proven, title, verdict
from tools.campaigns.worth import ASSUMED_COST, Economics, Worth
from tools.evidence import Chart, Finding
from tools.query.filters import among_words
from tools.query.tables import Heading, interval_headings, span, table
from tools.toolbox.campaign_result.whom import (
    balance_finding,
    by_group,
    effect_cells,
    effect_headings,
    telling_group,
    uplift_finding,
)

MOST_OTHERS = 3
METHOD = (
    "Clients count in the group that they were assigned to, whether or not they were reached. The effect is the "
    "control's churn less the treated's. It is called one only where chance would give it under once in 100, each way."
)
BELIEVED = "The holdout is taken to have been drawn at random. The data can only show that the groups were alike."
UNDATED = "The data does not date both contact and leaving, so every client who is marked as left counts."


@dataclass(frozen=True)
class Result:
    """The first of `trials` leads the answer."""

    trials: list[Trial]
    economics: Economics
    where: Filter

    @property
    def trial(self) -> Trial:
        return self.trials[0]

    def effect(self, trial: Trial) -> Effect:
        clients = trial.passing(self.where)
        return effect_on_rate(clients["left"], clients["treated"])

    def findings(self, group: Group | None, others: list[Campaign]) -> list[Finding]:
        trial, among = self.trial, among_words(self.where, self.trial.view.catalog)
        if not trial.is_comparable:
            raise UserError(f"There is no one to compare {title(trial)} with: no other client has a known outcome.")
        effects = {each: self.effect(each) for each in self.trials if each.is_comparable}
        rest = [verdict(other, effect, among) for other, effect in effects.items() if other is not trial]
        findings = [self._main(effects, sentences(verdict(trial, effects[trial], among), *rest), among)]
        seeks_whom = trial.is_measured and not self.where and group is None
        if seeks_whom and is_proven(trial, effects[trial]):
            group = telling_group(trial)
        if trial.is_measured:
            findings.append(self._money(effects[trial]))
        if group and not trial.is_too_early:
            findings.append(by_group(trial, trial.passing(self.where), group))
        if seeks_whom:
            findings += map(uplift_finding, effects)
        findings.append(balance_finding(trial))
        if trial.is_measured:
            findings += self._outcomes()
        return [*findings, *self._others(others)]

    def _main(self, effects: dict[Trial, Effect], summary: str, among: str) -> Finding:
        trial, campaign = self.trial, self.trial.campaign
        is_sealed = trial.is_too_early and trial.is_randomised  # a look before the end invites stopping at a lucky time
        headings = [Heading("treatment", "treatment", "text"), *effect_headings(trial)]
        rows = [
            [each.treatment if len(self.trials) > 1 else campaign.name, *effect_cells(e)] for each, e in effects.items()
        ]
        width = 3 if is_sealed else len(headings)
        region = trial.view.catalog.meaning("region") or trial.view.catalog.meaning("age")
        return table(
            headings[:width],
            [row[:width] for row in rows],
            title=f"{'Groups' if is_sealed else 'Churn'} in {title(trial)}",
            summary=summary,
            understood=f"the result of {title(trial)}{among}",
            chart=None if is_sealed else Chart(kind="bar", x="treatment", y=["treated_rate", "control_rate"]),
            notes=list(self._notes()),
            next_questions=[
                *([f"Did the campaign work by {region.title}?"] if region and not trial.is_too_early else []),
                "Plan a retention campaign",
            ],
        )

    def _notes(self) -> Iterator[str]:
        trial, campaign = self.trial, self.trial.campaign
        if campaign.has_control:
            yield METHOD
        if trial.is_randomised and not campaign.launched:
            yield BELIEVED
        is_dated = campaign.window and trial.view.catalog.is_monthly
        yield f"It covers {campaign.window.words}." if campaign.window and is_dated else UNDATED
        if trial.set_aside:
            yield f"Not counted: {counted(trial.set_aside)} who had left before, have no outcome or are in two groups."
        if campaign.launched and campaign.launched.is_stopped:
            yield "The campaign was stopped early, after which held-out clients could be called."

    @cached_property
    def _given(self) -> Economics:
        """The question's figures, or else those that the campaign was launched with."""
        launched, asked = self.trial.campaign.launched, self.economics.model_dump(exclude_none=True)
        planned = launched.launch.plan if launched else {}
        if asked.keys() & {"value", "value_per_client", "margin"}:
            planned = {"cost_per_contact": planned.get("cost_per_contact")}
        return Economics.model_validate({name: (planned | asked).get(name) for name in Economics.model_fields})

    def _cost(self, treated: pd.DataFrame) -> tuple[float, bool]:
        """In all, and whether that is assumed."""
        each = self._given.cost_per_contact
        if each is None and treated["cost"].count():
            return float(treated["cost"].mean() * len(treated)), False
        return (ASSUMED_COST if each is None else each) * len(treated), each is None

    def _money(self, effect: Effect) -> Finding:
        trial, clients = self.trial, self.trial.passing(self.where)
        worth = Worth.of(trial.view.catalog, self._given)
        amount = trial.before({"amount": worth.amount})["amount"][clients.index].fillna(0)
        lost = -amount if worth.column in outcome_columns(trial.view) else amount * clients["left"]
        money = effect_on_amount(lost, clients["treated"]) if worth.column else effect
        kept, held = ([effect.treated * end for end in (of.size, of.low, of.high)] for of in (effect, money))
        cost, is_assumed = self._cost(clients[clients["treated"]])
        net = [worth.factor * end - cost for end in held]
        rows: list[list[Any]] = [
            ["clients kept", *kept],
            *([[f"{worth.column.title} kept", *held]] if worth.column else []),
            ["value kept", *(worth.factor * end for end in held)],
            ["cost", cost, cost, cost],
            ["net return", *net],
        ]
        assumed = [f"a client is worth {worth.words}"] if worth.is_assumed else []
        if is_assumed:
            assumed.append(f"a contact costs {formatted(ASSUMED_COST, 'money')}")
        funds = f" and {_ranged(held, 'estimate')} of {worth.column.title}" if worth.column else ""
        subject = capitalised(title(trial)) if len(self.trials) > 1 else "It"
        summary = (
            f"{subject} kept {_ranged(kept, 'count', ' clients')}{funds}. After costs of {formatted(cost, 'money')}, "
            f"the net return is {_ranged(net, 'estimate')}"
        )
        if not (is_proven(trial, effect) and effect.size > 0):
            summary = f"After costs of {formatted(cost, 'money')}, its net return lies between "
            summary += span(net[1:], "estimate").replace(" to ", " and ")
        return table(
            [
                Heading("figure", "figure", "text"),
                Heading("estimate", "estimate", "count"),
                *interval_headings("count"),
            ],
            rows,
            title="Clients, money and return",
            summary=f"{summary}{', assuming that ' if assumed else ''}{' and '.join(assumed)}.",
            labels={"figure": {row[0]: capitalised(row[0]) for row in rows}},
            notes=[f"A kept client is valued at {worth.words}, as of before the campaign where the data has that."],
        )

    def _outcomes(self) -> Iterator[Finding]:
        columns, rows = outcome_columns(self.trial.view), []
        for trial in self.trials if columns else ():
            clients = trial.passing(self.where)
            values = trial.before({column.name: as_float(column) for column in columns}).loc[clients.index]
            for name in (name for name in values if clients["treated"][values[name].notna()].nunique() == 2):
                effect = effect_on_amount(values[name], clients["treated"])
                rise = -effect.size, -effect.high, -effect.low
                rows.append([trial.treatment, name, effect.treated_mean, effect.control_mean, *rise])
        if rows:
            figures: dict[str, Format] = dict.fromkeys(["treated", "held out", "rise", "95% low", "95% high"], "number")
            yield table(
                {"treatment": "text", "outcome": "text", **figures}, rows, title="Other outcomes, for each client"
            )

    def _others(self, others: list[Campaign]) -> Iterator[Finding]:
        if not others:
            return
        firsts = (trials(self.trial.view, campaign)[0] for campaign in others[:MOST_OTHERS])
        verdicts = {first.campaign.name: verdict(first) for first in firsts if first.is_comparable}
        yield table(
            {"campaign": "text", "months": "text"},
            [[other.name, other.window.code if other.window else ""] for other in others],
            title="Other campaigns",
            summary=bulleted("Also on record:", verdicts.values()) if verdicts else "",
            detail=True,
        )


def _ranged(values: list[float], form: Format, noun: str = "") -> str:
    return f"about {formatted(values[0], form)}{noun} ({span(values[1:], form)})"
