"""The paper's own form: logistic regression, nearest neighbours and a tree, with their probabilities averaged."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Floats
from churn_engine.triad.estimator import Agent, Member, Training, Triad, member_outputs
from churn_engine.triad.fusion import Fusion, fit_soft_vote
from churn_engine.triad.paper_agents import LogisticAgent, NeighboursAgent, PaperAgent, TreeAgent

log = logging.getLogger(__name__)

AGENTS: dict[str, type[PaperAgent]] = {"behavioral": LogisticAgent, "media": NeighboursAgent, "strategic": TreeAgent}


class PaperTriad(Triad):
    scale = "probability"
    fit_fusion = staticmethod(fit_soft_vote)

    @staticmethod
    def link(score: Floats) -> Floats:
        return score.clip(0, 1)

    @staticmethod
    def _load_agent(term: str, stem: Path) -> Agent:
        return AGENTS[term].model_validate_json(stem.with_suffix(".json").read_bytes())

    def agent_probabilities(self, outputs: pd.DataFrame) -> pd.DataFrame:
        return outputs

    def _fit_members(self, training: Training) -> tuple[list[Member], Fusion, Floats]:
        log.info("Fitting the churn model in the paper's form")
        values, outcome, held = training.values, training.outcome, training.held
        members: list[Member] = [
            {
                domain: AGENTS[domain].fit(values[names].iloc[fold.train], outcome[fold.train], self.random_state)
                for domain, names in fold.columns.items()
            }
            for fold in training.folds
        ]
        pairs = zip(members, training.folds, strict=True)
        votes = np.vstack([member_outputs(member, values, fold.held) for member, fold in pairs])
        fusion = self.fit_fusion(votes, outcome[held], training.segment[held], training.n_segments)
        return members, fusion, self.link(fusion.score(votes, training.segment[held]))
