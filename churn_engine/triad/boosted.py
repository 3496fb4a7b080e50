"""The default form: z = b_s + T_s * sum_k alpha_sk * (logit p_k - logit base rate) + r(x).

It departs from the paper in three ways. The agents are boosted one-split trees. They are fused in log-odds, with an
intercept b and a scale T for each segment, because an average of probabilities cannot be surer than its surest agent.
And r adds what the agents miss. It starts as a small booster on the inputs that interact in pairs. Where boosters on
all inputs predict held-out clients better, r also moves the score towards theirs, by their share of the blend.
"""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_engine.evaluation.metrics import Calibrator, Floats, logit, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.triad.capacity import Weighted, blend
from churn_engine.triad.estimator import Agent, Fold, Member, Training, Triad, member_outputs
from churn_engine.triad.fusion import Fusion, fit_log_odds_fusion
from churn_engine.triad.screening import interacting
from churn_engine.triad.terms import CROSS_DOMAIN, TERM_TITLES
from churn_engine.triad.trees import BoostedAgent, Grown, Recipe, grow

log = logging.getLogger(__name__)

STEADY = {"lambda": 10, "min_child_weight": 2}
AGENT = Recipe({"max_depth": 1, "eta": 0.5, **STEADY}, rounds_per_check=5, may_be_empty=False)
PAIRS = Recipe({"max_depth": 3, "eta": 0.2, **STEADY}, rounds_per_check=5)
MOST_PAIR_ROWS = 20_000
EXPLAINING_STEPS, FEWEST_EXPLAINED = 1e8, 10


class BoostedTriad(Triad):
    scale = "log-odds"
    fit_fusion = staticmethod(fit_log_odds_fusion)

    @staticmethod
    def link(score: Floats) -> Floats:
        return sigmoid(score)

    @staticmethod
    def _load_agent(term: str, stem: Path) -> Agent:
        return BoostedAgent.load(stem)

    def agent_probabilities(self, outputs: pd.DataFrame) -> pd.DataFrame:
        agents = outputs.drop(columns=CROSS_DOMAIN)
        return pd.DataFrame(sigmoid(agents + logit(self.fitted_.base_rate)), agents.index, agents.columns)

    def _fit_members(self, training: Training) -> tuple[list[Member], Fusion, Floats]:
        outcome, segment = training.outcome[training.held], training.segment[training.held]
        terms = {domain: _grow_agent(training, domain) for domain in training.folds[0].columns}
        fusion = self.fit_fusion(_held_outputs(terms), outcome, segment, training.n_segments)

        log.info("Fitting the churn model's %s", TERM_TITLES[CROSS_DOMAIN])
        pairs = _grow_pairs(training, _members(terms), fusion)
        candidates = blend(training, fusion.score(_held_outputs(terms), segment) + pairs.held_output)
        share = sum(candidate.share for candidate in candidates)
        # The agents keep their whole weight, so r takes back the share of it that the candidates stand in for.
        usual = fusion.factors(segment).mean(axis=0)
        taken_back = [Weighted(agent, -share * weight) for agent, weight in zip(terms.values(), usual, strict=True)]
        terms[CROSS_DOMAIN] = _summed([Weighted(pairs, 1 - share), *candidates, *taken_back])
        fusion = fusion.towards(float(logit(training.base_rate)), usual, share).with_term()

        log_odds = fusion.score(_held_outputs(terms), segment)
        calibrator = Calibrator.fit(outcome, log_odds)
        return _members(terms), fusion.calibrated(calibrator), calibrator.probability(log_odds)

    def explainable_rows(self, *, in_pairs: bool = False) -> int:
        _, *blended = cast(BoostedAgent, self.members_[0][CROSS_DOMAIN]).boosters
        steps = sum(trees.path_length * (len(trees.columns) if in_pairs else 1) for trees in blended)
        return max(FEWEST_EXPLAINED, int(EXPLAINING_STEPS / (steps + 1)))

    def interactions(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> pd.DataFrame:
        """Inputs x inputs: the mean size of what a pair adds to the log-odds beyond what each adds alone."""
        values = self.as_trained(X)
        joint = np.zeros((len(X), values.shape[1], values.shape[1]))
        for agent, rows, factor in self.weighted_agents(values, folds):
            places = values.columns.get_indexer(pd.Index(agent.columns))
            pairs = cast(BoostedAgent, agent).interactions(values[agent.columns].iloc[rows])
            joint[np.ix_(rows, places, places)] += factor[:, None, None] * pairs
        return pd.DataFrame(2 * np.abs(joint).mean(axis=0), values.columns, values.columns)


def _grow_agent(training: Training, domain: str) -> Grown:
    log.info("Fitting the churn model's %s", TERM_TITLES[domain])
    base = np.full(len(training.outcome), logit(training.base_rate))
    return grow(training, AGENT, [fold.columns[domain] for fold in training.folds], [base] * len(training.folds))


def _grow_pairs(training: Training, members: list[Member], fusion: Fusion) -> Grown:
    # Each fold starts from its own agents: another fold's have seen this fold's outcomes.
    everyone = np.arange(len(training.outcome))
    starts = [fusion.score(member_outputs(member, training.values, everyone), training.segment) for member in members]
    columns = [_paired_columns(training, fold, start) for fold, start in zip(training.folds, starts, strict=True)]
    return grow(training, PAIRS, columns, starts)


def _paired_columns(training: Training, fold: Fold, log_odds: Floats) -> list[str]:
    rows = sample_rows(fold.train, MOST_PAIR_ROWS, fold.seed)
    values = training.values[sorted(chain(*fold.columns.values()))].iloc[rows]
    return interacting(values, training.outcome[rows], sigmoid(log_odds[rows]))


def _summed(parts: Sequence[Weighted]) -> Grown:
    parts = [part for part in parts if part.share]
    agents = [
        BoostedAgent([trees for part in parts for trees in part.grown.agents[fold].times(part.share)])
        for fold in range(len(parts[0].grown.agents))
    ]
    return Grown(agents, np.sum([part.share * part.grown.held_output for part in parts], axis=0))


def _held_outputs(terms: dict[str, Grown]) -> Floats:
    return np.column_stack([grown.held_output for grown in terms.values()])


def _members(terms: dict[str, Grown]) -> list[Member]:
    by_fold = zip(*(grown.agents for grown in terms.values()), strict=True)
    return [dict(zip(terms, agents, strict=True)) for agents in by_fold]
