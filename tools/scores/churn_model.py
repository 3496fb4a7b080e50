"""What the tools that open up the churn model share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from churn_engine.errors import UserError
from churn_engine.features.table import Feature, Features
from churn_engine.schema import Column
from churn_engine.triad.card import NO_SKILL
from churn_engine.wording import counted, formatted, sentences
from tools.access.catalog import Catalog
from tools.arguments import Filter
from tools.evidence import MOST_NEXT_QUESTIONS
from tools.query.filters import current_sql, filter_sql, qualifier
from tools.scores.reasons import Factor, in_probability, source_of
from tools.tool import Upgrade
from tools.view import View

if TYPE_CHECKING:
    from churn_engine.triad.stage import ChurnStage

NOT_AN_OFFER = "This is an association, not the effect of an offer."
UNUSED_ROLES = {"sensitive": "it is a sensitive attribute", "label": "it is the outcome", "ignored": "it is set aside"}
IncludeLeavers = Annotated[bool, Field(description="Also clients who have left")]
WITH_LEAVERS = Upgrade("0.1.0", arguments=lambda _view, logged: {"include_leavers": True, **logged})


@dataclass(frozen=True)
class Explained:
    """TRIAD's scores for some clients, taken apart. `start` and `contributions` are on the model's own scale."""

    stage: "ChurnStage"
    features: Features
    folds: NDArray[np.int64]
    start: NDArray[np.float64]
    contributions: pd.DataFrame

    @classmethod
    def of(cls, view: View, client_ids: list[str]) -> Self:
        stage = view.stage("churn")
        features, folds = stage.rows(view.inputs(client_ids))
        return cls(stage, features, folds, *stage.model.contributions(features.values, folds))

    @property
    def starting_probability(self) -> NDArray[np.float64]:
        return self.stage.model.link(self.start)

    @property
    def probability(self) -> NDArray[np.float64]:
        return self.stage.model.link(self.start + self.contributions.to_numpy().sum(axis=1))

    @property
    def effects(self) -> pd.DataFrame:
        return in_probability(self.contributions, self.starting_probability, self.probability)

    def sources(self, catalog: Catalog) -> dict[str, Factor]:
        """What each input is about."""
        return {name: source_of(name, self.features.described, catalog) for name in self.contributions}


def chance_of_leaving(view: View, client: dict[str, Any]) -> str:
    """As in "a predicted 12.0% chance of leaving within 6 months"."""
    horizon = view.reports.churn.horizon_months
    within = f" within {counted(horizon, 'month')}" if horizon else ""
    return f"a predicted {formatted(client['churn_probability'], 'percent')} chance of leaving{within}"


def score_sentences(view: View, client: dict[str, Any], triad_probability: float) -> str:
    """The client's probability, and what the reader must know before its parts."""
    side, source = "over" if client["churn_predicted"] else "under", view.churn_source
    return sentences(
        f"{subject(view, client, 'has', 'had')} {chance_of_leaving(view, client)}, {side} the threshold of "
        f"{formatted(client['_churn_threshold'], 'percent')} for a flag.",
        chance_warning(view),
        "" if source.gives_reasons else f"{source.caveat} TRIAD gives {formatted(triad_probability, 'percent')}.",
    )


def chance_warning(view: View) -> str:
    """A sentence if the churn probability in use did no better than chance on held-out clients; otherwise nothing."""
    if "churn" not in view.manifest.stages:
        return ""
    return NO_SKILL if view.reports.in_use.lacks_skill else ""


def has_left(view: View, client: dict[str, Any]) -> bool:
    label = view.catalog.label
    return label is not None and client[label.name] in label.yes


def left_notice(view: View, client: dict[str, Any]) -> str:
    return f"Client {client['client_id']} has already left." if has_left(view, client) else ""


def subject(view: View, client: dict[str, Any], present: str, past: str) -> str:
    """How an answer about a client opens. That they have left matters more than any score, so it comes first."""
    name = f"Client {client['client_id']}"
    return f"{name} has already left. They {past}" if has_left(view, client) else f"{name} {present}"


def about_client(view: View, client: dict[str, Any], *, besides: str) -> list[str]:
    """The next questions about a client that this data can answer, without the topic that was just answered."""
    name, stages, is_current = client["client_id"], view.manifest.stages, not has_left(view, client)
    offers = {
        "reasons": ("churn" in stages, f"Why does client {name} have that score?"),
        "lower": ("churn" in stages and is_current, f"What would lower client {name}'s risk?"),
        "outflow": ("cascade" in stages and is_current, f"Where would client {name}'s money go?"),
        "history": (view.manifest.has_history, f"How has client {name}'s risk changed over time?"),
        "profile": (True, f"Tell me about client {name}."),
        "note": (True, f"Draft a review note on client {name}."),
    }
    fitting = [question for topic, (fits, question) in offers.items() if fits and topic != besides]
    return fitting[:MOST_NEXT_QUESTIONS]


@dataclass(frozen=True)
class GroupSample:
    """Some or all of a group. `who` names the whole group, and `notes` say if this is only a part of it."""

    client_ids: list[str]
    total: int
    who: str
    notes: list[str]


def group_sample(view: View, where: Filter, most: int, *, include_leavers: bool) -> GroupSample:
    """The whole group, or a seeded sample of `most`."""
    catalog, seed = view.catalog, view.manifest.settings.seed
    only_current = catalog.label is not None and not include_leavers
    test = current_sql(where, catalog) if only_current else filter_sql(where, catalog)
    rows = view.rows(
        f"SELECT client_id, count(*) OVER () FROM clients WHERE {test.text} ORDER BY md5(client_id || ?) LIMIT ?",
        [*test.parameters, f":{seed}", most],
    )
    noun = "current client" if only_current else "client"
    if not rows:
        raise UserError(f"There are no {noun}s{qualifier(where, catalog)}. Widen the conditions.")
    total = rows[0][1]
    who = f"the {counted(total, noun)}{qualifier(where, catalog)}"
    notes = [f"Scores are those of a random sample of {most:,} (seed {seed}) of {who}."] if total > most else []
    return GroupSample([client_id for client_id, _ in rows], total, who, notes)


def inputs_in_use(view: View) -> tuple[Mapping[str, Feature], Iterable[str]]:
    """The notes on the inputs, and the names of those behind the churn probability in use."""
    return view.stage("churn").facts.described, view.churn_model().inputs_used


def follows(name: str, feature: Feature, column: Column) -> bool:
    """Whether a change to the column changes this input. The balances by product follow the total."""
    by_product = feature.column is None and name.startswith(("balance", "products_funded"))
    return feature.column == column.name or (by_product and column.meaning == "balance")


def why_not_an_input(view: View, column: Column, described: Mapping[str, Feature], used: Iterable[str]) -> str:
    """A sentence if no input in `used` is this column or derives from it; otherwise nothing."""
    if any(follows(name, described[name], column) for name in used):
        return ""
    settings = view.manifest.settings
    if column.meaning == "age" and not settings.triad.use_age:
        reason = "it is switched off in the settings"
    elif column.name == "voice_emotion" and not view.reports.churn.horizon_months:
        reason = "the data does not say when clients left"
    elif column.role == "input":
        reason = "it added too little in training to be kept"
    else:
        reason = UNUSED_ROLES.get(column.role, "")
    return f"The churn model does not use {column.title}{', as ' + reason if reason else ''}."
