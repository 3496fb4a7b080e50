"""What the tools that open up the churn model share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.errors import UserError
from churn_engine.features.table import Feature, Features
from churn_engine.schema import Column
from churn_engine.triad.tables import NO_SKILL, lacks_skill
from churn_engine.wording import counted, shown
from tools.arguments import Filter
from tools.filters import filter_sql, qualifier
from tools.reasons import in_probability
from tools.view import View

if TYPE_CHECKING:
    from churn_engine.triad.stage import ChurnStage

NOT_AN_OFFER = "This is an association, not the effect of an offer."
UNUSED_ROLES = {"sensitive": "it is a sensitive attribute", "label": "it is the outcome", "ignored": "it is set aside"}
CRM_NOTE = (
    "The churn probability in use comes from the CRM network, which has no agents and gives no reasons. "
    "What follows describes TRIAD's separate estimate, not that probability."
)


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


def uses_crm(view: View) -> bool:
    return "crm" in view.manifest.stages


def score_sentences(view: View, client: dict[str, Any], triad_probability: float) -> str:
    """The client's probability, and what the reader must know before its parts."""
    horizon = view.report("churn")["horizon_months"]
    within = f" of leaving within {counted(horizon, 'month')}" if horizon else " of leaving"
    sentences = [
        f"Client {client['client_id']} has a predicted {shown(client['churn_probability'], 'percent')} chance{within}, "
        f"{'over' if client['churn_predicted'] else 'not over'} the threshold of "
        f"{shown(client['_churn_threshold'], 'percent')}.",
        already_left(view, client),
        chance_warning(view),
        f"{CRM_NOTE} TRIAD gives {shown(triad_probability, 'percent')}." if uses_crm(view) else "",
    ]
    return " ".join(filter(None, sentences))


def chance_warning(view: View) -> str:
    """A sentence if the churn probability in use did no better than chance on held-out clients; otherwise nothing."""
    if "churn" not in view.manifest.stages:
        return ""
    return NO_SKILL if lacks_skill(view.report("crm" if uses_crm(view) else "churn")) else ""


def already_left(view: View, client: dict[str, Any]) -> str:
    label = view.catalog.label
    return "This client has already left." if label and client[label.name] in label.yes else ""


def group_sample(view: View, where: Filter, most: int) -> tuple[list[str], str]:
    """The group's ids, or a seeded sample of `most`, and words for who they are."""
    test, seed = filter_sql(where, view.catalog), view.manifest.settings.seed
    rows = view.rows(
        f"SELECT client_id, count(*) OVER () FROM clients WHERE {test.text} ORDER BY md5(client_id || ?) LIMIT ?",
        [*test.parameters, f":{seed}", most],
    )
    if not rows:
        raise UserError(f"There are no clients{qualifier(where, view.catalog)}. Widen the conditions.")
    total = rows[0][1]
    everyone = f"the {counted(total)}{qualifier(where, view.catalog)}"
    sampled = f"a random sample of {most:,} (seed {seed}) of {everyone}"
    return [client_id for client_id, _ in rows], sampled if total > most else everyone


def inputs_in_use(view: View) -> tuple[Mapping[str, Feature], Iterable[str]]:
    """The notes on the inputs, and the names of those behind the churn probability in use."""
    stage = view.stage("churn")
    return stage.facts.described, view.report("crm")["inputs"] if uses_crm(view) else stage.model.inputs_used_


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
    elif column.name == "voice_emotion" and not view.report("churn")["horizon_months"]:
        reason = "the data does not say when clients left"
    elif column.role == "input":
        reason = "it added too little in training to be kept"
    else:
        reason = UNUSED_ROLES.get(column.role, "")
    return f"The churn model does not use {column.title}{', as ' + reason if reason else ''}."
