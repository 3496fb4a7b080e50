"""Uplift from the latest finished campaign that was randomised."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from churn_engine.errors import Unsupported
from tools.access.sql import Sql
from tools.campaigns.known import known_campaigns
from tools.campaigns.trial import RISK, Trial, by_client, traits, trials
from tools.view import View

if TYPE_CHECKING:
    from churn_engine.campaigns.uplift import Uplift

MOST_ROWS = 200_000


@dataclass(frozen=True)
class Targeting:
    trial: Trial
    model: "Uplift"
    client_ids: pd.Index  # those that it was fitted on

    def today(self, view: View) -> pd.Series:
        """By client. One who has not changed since the fit gets the score of models that never saw them."""
        clients = by_client(view, traits(view), Sql("clients"))
        uplift = pd.Series(self.model.predict(clients, _risk(clients)) if len(clients) else [], clients.index, float)
        if not view.manifest.has_history:
            uplift.update(pd.Series(self.model.uplift_, self.client_ids))
        return uplift


def _risk(clients: pd.DataFrame) -> pd.Series | None:
    return clients[RISK].fillna(clients[RISK].mean()).fillna(0.5) if RISK in clients else None


@lru_cache(maxsize=4)
def learn(trial: Trial) -> Targeting:
    """Raises `Unsupported` where the campaign was too small."""
    from churn_engine.campaigns.uplift import Uplift

    seed = trial.view.manifest.settings.seed
    # A column that differs between randomised groups may have been moved by the campaign itself.
    moved = trial.balance["column"][~trial.balance["by_chance"]]
    clients = trial.clients if len(trial.clients) <= MOST_ROWS else trial.clients.sample(MOST_ROWS, random_state=seed)
    before = trial.traits.loc[clients.index]
    model = Uplift(seed).fit(before.drop(columns=moved), clients["treated"], clients["left"], _risk(before))
    return Targeting(trial, model, clients.index)


def latest_measured(view: View) -> Trial | None:
    """The best treatment of the latest campaign whose effect can be known."""
    campaigns = known_campaigns(view) if view.catalog.label else []
    firsts = (trials(view, campaign)[0] for campaign in campaigns if campaign.has_control)
    return next((trial for trial in firsts if trial.is_measured), None)


def latest_learned(view: View) -> Targeting | None:
    with suppress(Unsupported):
        return learn(trial) if (trial := latest_measured(view)) else None
    return None


def targeting(view: View) -> Targeting | None:
    """Only where uplift has ranked clients better than risk."""
    learned = latest_learned(view)
    return learned if learned and learned.model.beats_risk else None
