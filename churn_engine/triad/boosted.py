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
from typing import Any, cast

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
    "lambda": 10,
    "min_child_weight": 2,
    **ONE_LEVEL_A_SPLIT,
}
AGENT = {**COMMON, "max_depth": 1, "eta": 0.5}
CROSS = {**COMMON, "max_depth": 3, "eta": 0.2}
ROUNDS_PER_CHECK = 5
MOST_CHECKS = 80
PATIENCE = 2
MOST_PAIR_ROWS = 20_000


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

    def _fit_members(self, training: Training) -> tuple[list[Member], Fusion, Floats]:
        folds, everyone = training.folds, np.arange(len(training.outcome))
        outcome, segment = training.outcome[training.held], training.segment[training.held]
        base = np.full(len(everyone), logit(np.nanmean(training.outcome)))
        members: list[Member] = [{} for _ in folds]

        def add(term: str, growing: list[Growing]) -> Floats:
            log.info("Fitting the churn model's %s", TERM_TITLES[term])
            rounds, held_output = grow_in_step(growing, outcome, may_be_empty=term == CROSS_DOMAIN)
            for member, own in zip(members, growing, strict=True):
                member[term] = own.after(rounds)
            return held_output

        outputs = [
            add(domain, [Growing(training, fold, fold.columns[domain], base, AGENT) for fold in folds])
            for domain in folds[0].columns
        ]
        fusion = self.fit_fusion(np.column_stack(outputs), outcome, segment, training.n_segments)

        def cross_domain(fold: Fold, member: Member) -> Growing:
            # Each fold starts from its own agents: another fold's have seen this fold's outcomes.
            start = fusion.score(member_outputs(member, training.values, everyone), training.segment)
            return Growing(training, fold, self._paired_columns(training, fold, start), start, CROSS)

        outputs.append(add(CROSS_DOMAIN, list(map(cross_domain, folds, members))))
        log_odds = fusion.with_term().score(np.column_stack(outputs), segment)
        calibrator = Calibrator.fit(outcome, log_odds)
        return members, fusion.with_term().calibrated(calibrator), calibrator.probability(log_odds)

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


class Growing:
    """One fold's booster while it is being trained, from the log-odds `start`. Nothing in it is random."""

    def __init__(
        self, training: Training, fold: Fold, columns: list[str], start: Floats, parameters: Mapping[str, Any]
    ) -> None:
        values, outcome = training.values[columns], training.outcome[fold.train]
        matrix, types = boosting.to_matrix(values), boosting.feature_types(values)
        self.columns, self.held, self.held_start = columns, matrix[fold.held], start[fold.held]
        self.train = boosting.training_matrix(
            matrix[fold.train], types, outcome, parameters["max_bin"], base_margin=start[fold.train]
        )
        threads = boosting.most_threads(len(fold.train) * len(columns))
        self.booster = xgb.Booster({**parameters, "nthread": threads}, [self.train])

    def grow(self, first: int, end: int) -> Floats:
        """Boosts these rounds, and gives what they add to the held-out rows' log-odds."""
        for number in range(first, end):
            self.booster.update(self.train, number)
        return boosting.margins(self.booster, self.held, (first, end)) if len(self.held) else np.empty(0)

    def after(self, rounds: int) -> BoostedAgent:
        # A slice cannot be empty.
        return BoostedAgent(self.booster[:rounds] if rounds else xgb.train(CROSS, self.train, 0), self.columns)


def grow_in_step(folds: Sequence[Growing], held_outcome: Floats, *, may_be_empty: bool) -> tuple[int, Floats]:
    """The number of rounds with the least held-out loss, and the held-out rows' output after them.

    The loss is pooled, so that no fold is tuned to its own held-out rows.
    """
    start = np.concatenate([fold.held_start for fold in folds])

    def loss(output: Floats) -> float:
        return float((np.logaddexp(0, start + output) - held_outcome * (start + output)).mean())

    output = np.zeros(len(start))
    best_rounds, best_output, best_loss = 0, output, loss(output) if may_be_empty else np.inf
    for rounds in range(ROUNDS_PER_CHECK, MOST_CHECKS * ROUNDS_PER_CHECK + 1, ROUNDS_PER_CHECK):
        output = output + np.concatenate([fold.grow(rounds - ROUNDS_PER_CHECK, rounds) for fold in folds])
        if (found := loss(output)) < best_loss:
            best_rounds, best_output, best_loss = rounds, output, found
        elif rounds - best_rounds >= PATIENCE * ROUNDS_PER_CHECK:
            break
    return best_rounds, best_output
