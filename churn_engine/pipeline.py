"""From a bank's tables to scores: the features, then each stage in turn."""

import logging
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.errors import Unsupported
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.rows import client_rows, has_snapshots
from churn_engine.reports.base import Report
from churn_engine.settings import Settings
from churn_engine.stage import SOURCES, TRIAD, Inputs, Stage

log = logging.getLogger(__name__)

# Named, not imported, so that a question loads only the libraries of the models it uses.
STAGES = {
    "literacy": "churn_engine.tiers.literacy.stage:LiteracyStage",
    "voice": "churn_engine.tiers.voice.stage:VoiceStage",
    "churn": "churn_engine.triad.stage:ChurnStage",
    "crm": "churn_engine.tiers.crm_stage:CrmStage",
    "cascade": "churn_engine.cascade.stage:CascadeStage",
    "tiers": "churn_engine.tiers.stage:TierStage",
}


@dataclass(frozen=True)
class Scored:
    """Fitted models, the rows that they scored, and what is to be said of them, each by its stage's name."""

    builder: FeatureBuilder
    stages: dict[str, Stage]
    inputs: Inputs
    reports: dict[str, Report] = field(default_factory=dict)
    cards: dict[str, str] = field(default_factory=dict)
    unsupported: dict[str, str] = field(default_factory=dict)


def stage_class(name: str) -> type[Stage]:
    found: type[Stage] = pkgutil.resolve_name(STAGES[name])
    return found


def unscored(bank: Bank, builder: FeatureBuilder, months: int | None = None) -> Inputs:
    """The rows of every month, or of so many of the latest."""
    clients = client_rows(bank)
    if months and has_snapshots(bank):
        clients = clients[in_last_months(clients, months)]
    return Inputs(bank, clients, builder.transform(bank, clients), pd.DataFrame(index=clients.index))


def in_last_months(keys: pd.DataFrame, count: int) -> pd.Series:
    """A table without months is all of its latest."""
    if "month" not in keys:
        return pd.Series(True, keys.index)
    return keys["month"] > keys["month"].max() - pd.DateOffset(months=count)


def with_scores(inputs: Inputs, scores: pd.DataFrame) -> Inputs:
    kept = inputs.scores.drop(columns=scores.columns, errors="ignore")
    return replace(inputs, scores=pd.concat([kept, scores], axis=1))


def rows_of(inputs: Inputs, mask: pd.Series) -> Inputs:
    return Inputs(inputs.bank, inputs.clients[mask], inputs.features.rows(mask), inputs.scores[mask])


def latest(inputs: Inputs) -> Inputs:
    """The rows of the bank's latest month."""
    if not inputs.features.has_months:
        return inputs
    return rows_of(inputs, inputs.features.keys["month"] + pd.offsets.MonthEnd(0) >= inputs.bank.last_date)


def train(bank: Bank, settings: Settings) -> Scored:
    """Fits every model that the bank's tables support."""
    log.info("Building features")
    builder = FeatureBuilder.fit(bank, settings)
    inputs = unscored(bank, builder)
    stages, reports, cards, unsupported = {}, {}, {}, {}
    unwanted = {source.stage for source in SOURCES.values()} - {TRIAD.stage, SOURCES[settings.tiers.churn_source].stage}
    for name in (name for name in STAGES if name not in unwanted):
        try:
            trained = stage_class(name).train(inputs, settings)
        except Unsupported as reason:
            unsupported[name] = str(reason)
            continue
        stages[name], reports[name], cards[name] = trained.model, trained.report, trained.card
        inputs = with_scores(inputs, trained.scores)
    if not stages:
        raise Unsupported(f"No model can be built. {unsupported['churn']}")
    return Scored(builder, stages, inputs, reports, cards, unsupported)


def score(inputs: Inputs, stages: Iterable[Stage]) -> Inputs:
    for stage in stages:
        inputs = with_scores(inputs, stage.score(inputs))
    return inputs
