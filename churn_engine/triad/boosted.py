"""The default form: z = b_s + T_s * sum_k alpha_sk * (logit p_k - logit base rate) + r(x).

It departs from the paper in three ways. The agents are boosted one-split trees. They are fused in log-odds, with an
intercept b and a scale T for each segment, because an average of probabilities cannot be surer than its surest agent.
And r, a small booster that starts from the rest, adds what inputs show only in combination, in one domain or several.
"""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import ArrayLike

from churn_engine import boosting
from churn_engine.evaluation.metrics import Calibrator, Floats, logit, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.triad.estimator import Agent, Fold, Member, Training, Triad, member_outputs
from churn_engine.triad.fusion import Fusion, fit_log_odds_fusion
from churn_engine.triad.screening import ONE_LEVEL_A_SPLIT, interacting
from churn_engine.triad.terms import CROSS_DOMAIN, TERM_TITLES

log = logging.getLogger(__name__)

COMMON = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "max_bin": 64,
    "subsample": 0.7,
    "lambda": 10,
    "min_child_weight": 2,
    **ONE_LEVEL_A_SPLIT,
}
AGENT = {**COMMON, "max_depth": 1, "eta": 0.2}
CROSS = {**COMMON, "max_depth": 3, "eta": 0.1}
ROUNDS_PER_CHECK = 10
MOST_CHECKS = 40
PATIENCE = 2
MOST_PAIR_ROWS = 20_000
FEWEST_ROWS_FOR_THREADS = 50_000  # on fewer, waking a thread takes longer than its share of a tree


@dataclass(frozen=True)
class BoostedAgent:
    """Its output is what it adds to the log-odds that it started from."""

    booster: xgb.Booster
    columns: list[str]

    def output(self, values: pd.DataFrame) -> Floats:
        return boosting.margins(self.booster, boosting.to_matrix(values))

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        added = boosting.contributions(self.booster, boosting.to_matrix(values))
        return pd.DataFrame(added[:, :-1], columns=self.columns)

    def save(self, stem: Path) -> None:
        self.booster.set_attr(columns=json.dumps(self.columns))
        self.booster.save_model(stem.with_suffix(".ubj"))


class BoostedTriad(Triad):
    scale = "log-odds"
    fit_fusion = staticmethod(fit_log_odds_fusion)

    @staticmethod
    def link(score: Floats) -> Floats:
        return sigmoid(score)

    @staticmethod
    def _load_agent(term: str, stem: Path) -> Agent:
        booster = xgb.Booster(model_file=stem.with_suffix(".ubj"))
        return BoostedAgent(booster, json.loads(str(booster.attr("columns"))))

    def agent_probabilities(self, outputs: pd.DataFrame) -> pd.DataFrame:
        agents = outputs.drop(columns=CROSS_DOMAIN)
        return pd.DataFrame(sigmoid(agents + logit(self.fitted_.base_rate)), agents.index, agents.columns)

    def _fit_members(self, training: Training) -> tuple[list[Member], Fusion]:
        folds, everyone = training.folds, np.arange(len(training.outcome))
        members: list[Member] = [{} for _ in folds]

        def add(term: str, columns: list[list[str]], starts: list[Floats], parameters: Mapping[str, Any]) -> None:
            log.info("Fitting the churn model's %s", TERM_TITLES[term])
            seeded = {**parameters, "seed": self.random_state}
            growing = [Growing.start(training, *own, seeded) for own in zip(folds, columns, starts, strict=True)]
            for member, agent in zip(
                members, grow_in_step(growing, outcome, may_be_empty=term == CROSS_DOMAIN), strict=True
            ):
                member[term] = agent

        outcome, segment = training.outcome[training.held], training.segment[training.held]
        base = np.full(len(everyone), logit(np.nanmean(training.outcome)))
        for domain in folds[0].columns:
            add(domain, [fold.columns[domain] for fold in folds], [base] * len(folds), AGENT)
        fusion = self.fit_fusion(training.held_outputs(members), outcome, segment, training.n_segments)

        # Each fold starts from its own agents: another fold's have seen this fold's outcomes.
        starts = [fusion.score(member_outputs(own, training.values, everyone), training.segment) for own in members]
        paired = [self._paired_columns(training, fold, start) for fold, start in zip(folds, starts, strict=True)]
        add(CROSS_DOMAIN, paired, starts, CROSS)
        fusion = fusion.with_term()
        log_odds = fusion.score(training.held_outputs(members), segment)
        return members, fusion.calibrated(Calibrator.fit(outcome, log_odds))

    def _paired_columns(self, training: Training, fold: Fold, log_odds: Floats) -> list[str]:
        rows = sample_rows(fold.train, MOST_PAIR_ROWS, self.random_state)
        values = training.values[sorted(chain(*fold.columns.values()))].iloc[rows]
        return interacting(values, training.outcome[rows], sigmoid(log_odds[rows]))

    def interactions(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> pd.DataFrame:
        """Inputs x inputs: the mean size of what a pair adds to the log-odds beyond what each adds alone."""
        values = self.as_trained(X)
        joint = np.zeros((len(X), values.shape[1], values.shape[1]))
        for agent, rows, factor in self.weighted_agents(values, folds):
            matrix = boosting.to_matrix(values[agent.columns].iloc[rows])
            places = values.columns.get_indexer(agent.columns)
            pairs = boosting.interactions(cast(BoostedAgent, agent).booster, matrix)
            joint[np.ix_(rows, places, places)] += factor[:, None, None] * pairs
        return pd.DataFrame(2 * np.abs(joint).mean(axis=0), values.columns, values.columns)


@dataclass
class Growing:
    """One fold's booster while it is being trained."""

    agent: BoostedAgent
    train: xgb.DMatrix
    held: boosting.Matrix
    held_log_odds: Floats

    @classmethod
    def start(
        cls, training: Training, fold: Fold, columns: list[str], start: Floats, parameters: dict[str, Any]
    ) -> Self:
        values = training.values[columns]
        matrix, types, outcome = boosting.to_matrix(values), boosting.feature_types(values), training.outcome
        train = boosting.training_matrix(
            matrix[fold.train], types, outcome[fold.train], parameters["max_bin"], base_margin=start[fold.train]
        )
        if len(fold.train) < FEWEST_ROWS_FOR_THREADS:
            parameters = {**parameters, "nthread": 1}
        return cls(BoostedAgent(xgb.Booster(parameters, [train]), columns), train, matrix[fold.held], start[fold.held])

    def after(self, rounds: int) -> BoostedAgent:
        # A slice cannot be empty.
        booster = self.agent.booster[:rounds] if rounds else xgb.train(CROSS, self.train, 0)
        return BoostedAgent(booster, self.agent.columns)

    def grow(self, rounds: int) -> None:
        booster = self.agent.booster
        first = booster.num_boosted_rounds()
        end = first + rounds
        for number in range(first, end):
            booster.update(self.train, number)
        if len(self.held):
            self.held_log_odds += booster.inplace_predict(
                self.held, iteration_range=(first, end), predict_type="margin"
            )


def grow_in_step(folds: Sequence[Growing], held_outcome: Floats, *, may_be_empty: bool) -> list[BoostedAgent]:
    """Boosts until the pooled held-out loss stops falling, so that no fold is tuned to its own held-out rows."""

    def loss() -> float:
        log_odds = np.concatenate([fold.held_log_odds for fold in folds])
        return float((np.logaddexp(0, log_odds) - held_outcome * log_odds).mean())

    losses = [loss() if may_be_empty else np.inf]
    while len(losses) <= min(int(np.argmin(losses)) + PATIENCE, MOST_CHECKS):
        for fold in folds:
            fold.grow(ROUNDS_PER_CHECK)
        losses.append(loss())
    return [fold.after(int(np.argmin(losses)) * ROUNDS_PER_CHECK) for fold in folds]
