"""The default form: z = b_s + T_s * sum_k alpha_sk * (logit p_k - logit base rate) + r(x).

It departs from the paper in three ways. The agents are boosted one-split trees. They are fused in log-odds, with an
intercept b and a scale T for each segment, because an average of probabilities cannot be surer than its surest agent.
And r adds what the agents miss. It starts as a small booster on the inputs that interact in pairs. Where boosters on
all inputs predict held-out clients better, r also moves the score towards theirs, by their share of the blend.
Held-out loss chooses their depth, by stacking (Breiman, 1996).
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_engine.evaluation.metrics import Calibrator, Floats, fit_logistic, logit, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.triad.estimator import Agent, Fold, Member, Training, Triad, member_outputs
from churn_engine.triad.fusion import Fusion, fit_log_odds_fusion
from churn_engine.triad.screening import interacting
from churn_engine.triad.terms import CROSS_DOMAIN, TERM_TITLES
from churn_engine.triad.trees import BoostedAgent, Grown, Recipe, grow

log = logging.getLogger(__name__)

# Each suits tables that the others do not: many weak signals, a few rules, rules of many conditions, small groups.
SHALLOW, MIDDLE, DEEP, DEEPEST = 2, 4, 6, 9
FINE = {"eta": 0.06, "subsample": 0.8, "min_child_weight": 0.5, "max_bin": 256}
SETS_OF_LEVELS = {"max_cat_to_onehot": 4, "max_cat_threshold": 8}
CAUTIOUS = {"eta": 0.08, "subsample": 0.5, "colsample_bytree": 0.5, "min_child_weight": 2, "lambda": 5}
RECIPES = {
    SHALLOW: Recipe(CAUTIOUS, most_rounds=300),
    MIDDLE: Recipe({"eta": 0.1, "subsample": 0.8, "colsample_bytree": 0.8, "lambda": 2}, most_rounds=200),
    DEEP: Recipe(FINE, most_rounds=600),
    DEEPEST: Recipe({**FINE, **SETS_OF_LEVELS, "colsample_bytree": 0.6}, most_rounds=600),
}
USEFUL_SHARE = 0.25  # of the blend, for any other depth to be tried
LEADING_SHARE = 0.4  # for a deeper one to be tried
SMALLEST_SHARE = 0.1  # less does not repay the time that its reasons take
PULL_TO_EQUAL_SHARES = 15.0
ROWS_AT_SLOWEST_RATE, MOST_HASTE = 15_000, 3.0
# A client's months are nearly alike, so more of them teach little, and deep trees mostly learn them by heart.
MOST_HISTORY_ROWS, LEADING_SHARE_WITH_HISTORY = 40_000, 0.8

STEADY = {"lambda": 10, "min_child_weight": 2}
AGENT = Recipe({"max_depth": 1, "eta": 0.5, **STEADY}, rounds_per_check=5, may_be_empty=False)
PAIRS = Recipe({"max_depth": 3, "eta": 0.2, **STEADY}, rounds_per_check=5)
MOST_PAIR_ROWS = 20_000
EXPLAINING_STEPS, FEWEST_EXPLAINED = 1e8, 10


@dataclass(frozen=True)
class Weighted:
    """Trees, and their share of a sum."""

    grown: Grown
    share: float


def blend(training: Training, held_log_odds: Floats) -> list[Weighted]:
    """The boosters that improve on `held_log_odds`, which keep the share that is left over."""
    base = float(logit(training.base_rate))
    grown: dict[int, Grown] = {}

    def shares() -> dict[int, float]:
        outputs = np.column_stack([held_log_odds - base, *(trees.held_output for trees in grown.values())])
        outcome, equal = training.outcome[training.held], 1 / outputs.shape[1]
        _, weights = fit_logistic(outputs, outcome, equal, PULL_TO_EQUAL_SHARES, offset=base)
        return dict(zip(grown, weights[1:] / weights.sum(), strict=True))

    def share_of(depth: int) -> float:
        trees = _grow_at(depth, training, base)
        if trees.held_output.any():
            grown[depth] = trees
        return shares().get(depth, 0)

    if (share := share_of(MIDDLE)) < USEFUL_SHARE:
        return []
    leading = LEADING_SHARE_WITH_HISTORY if training.has_history else LEADING_SHARE
    wants_depth = share >= leading and share_of(DEEP) >= leading
    share_of(DEEPEST if wants_depth else SHALLOW)
    grown = {depth: grown[depth] for depth, share in shares().items() if share >= SMALLEST_SHARE}
    return [Weighted(grown[depth], share) for depth, share in shares().items()]


def _grow_at(depth: int, training: Training, base: float) -> Grown:
    recipe, folds = RECIPES[depth], training.folds
    if training.has_history:
        folds = [replace(fold, train=sample_rows(fold.train, MOST_HISTORY_ROWS, fold.seed)) for fold in folds]
    # Small steps average out noise, of which a step has less where it rests on more rows.
    haste = np.clip(np.sqrt(len(folds[0].train) / ROWS_AT_SLOWEST_RATE), 1, MOST_HASTE)
    parameters = {**recipe.parameters, "max_depth": depth, "eta": haste * recipe.parameters["eta"]}
    starts = [np.full(len(training.outcome), base)] * len(folds)
    columns = [fold.all_columns for fold in folds]
    return grow(replace(training, folds=folds), replace(recipe, parameters=parameters), columns, starts)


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
