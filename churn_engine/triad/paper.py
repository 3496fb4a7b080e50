"""The paper's own form: logistic regression, nearest neighbours and a tree, with their probabilities averaged."""

import logging
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from churn_engine.evaluation.metrics import Floats, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.features.encoding import Encoder, Term
from churn_engine.schema import Strict
from churn_engine.triad.estimator import Agent, Integers, Member, Training, Triad, member_outputs
from churn_engine.triad.fusion import Fusion, fit_soft_vote
from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import formatted

log = logging.getLogger(__name__)

# The paper gives no settings for its learners. These keep each from learning single clients by heart.
N_NEIGHBOURS = 25
MOST_STORED_ROWS = 10_000
TREE_DEPTH = 5
SMALLEST_LEAF = 20

Workings = Iterator[tuple[str, float, str]]  # a step, its figure, and what the figure is


class PaperAgent(Strict):
    encoder: Encoder

    @classmethod
    @abstractmethod
    def learn(cls, encoder: Encoder, points: Floats, outcome: Floats, seed: int) -> Self: ...

    @abstractmethod
    def output(self, values: pd.DataFrame) -> Floats: ...

    @abstractmethod
    def contributions(self, values: pd.DataFrame) -> pd.DataFrame: ...

    @abstractmethod
    def workings(self, row: pd.DataFrame, titles: Mapping[str, str]) -> Workings:
        """How the agent came to its output for one row."""

    @classmethod
    def fit(cls, values: pd.DataFrame, outcome: Floats, seed: int) -> Self:
        encoder = Encoder.fit(values)
        return cls.learn(encoder, _padded(encoder.transform(values)), outcome, seed)

    @property
    def columns(self) -> list[str]:
        return sorted({term.feature for term in self.encoder.terms})

    def points(self, values: pd.DataFrame) -> Floats:
        return _padded(self.encoder.transform(values))

    def by_input(self, by_term: Floats) -> pd.DataFrame:
        """Adds up the columns that stand for one category."""
        names = [term.feature for term in self.encoder.terms]
        return pd.DataFrame(by_term[:, : len(names)].T, names).groupby(level=0).sum().T

    def save(self, stem: Path) -> None:
        stem.with_suffix(".json").write_text(self.model_dump_json(), encoding="utf-8")


def _subject(term: Term, row: pd.DataFrame, titles: Mapping[str, str], verb: str = "is") -> str:
    if term.level is None:
        return titles[term.feature]
    return f"{titles[term.feature]} {verb} {[*row[term.feature].cat.categories, 'blank'][term.level]}"


def _padded(points: Floats) -> Floats:
    """A column of zeros where no input varies, from which every learner gets the base rate."""
    return points if points.shape[1] else np.zeros((len(points), 1))


class LogisticAgent(PaperAgent):
    intercept: float
    coefficients: list[float]

    @classmethod
    def learn(cls, encoder: Encoder, points: Floats, outcome: Floats, seed: int) -> Self:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(max_iter=1000).fit(points, outcome)
        return cls(encoder=encoder, intercept=model.intercept_[0], coefficients=model.coef_[0].tolist())

    def products(self, values: pd.DataFrame) -> Floats:
        """Each coefficient times its standardised input."""
        return self.points(values) * self.coefficients

    def output(self, values: pd.DataFrame) -> Floats:
        return sigmoid(self.intercept + self.products(values).sum(axis=1))

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        """The move from the average client's probability, shared out in proportion to the products."""
        products = self.products(values)
        total = products.sum(axis=1)
        total[np.abs(total) < 1e-6] = 1e-6
        slope = (sigmoid(self.intercept + total) - sigmoid(self.intercept)) / total
        return self.by_input(products * slope[:, None])

    def workings(self, row: pd.DataFrame, titles: Mapping[str, str]) -> Workings:
        yield "intercept", self.intercept, "log-odds of the average client"
        for term, coefficient, value in zip(self.encoder.terms, self.coefficients, self.points(row)[0], strict=False):
            yield _subject(term, row, titles), coefficient, f"coefficient, times a standardised value of {value:.3f}"


class NeighboursAgent(PaperAgent):
    """Identical clients share one place and vote together, so that a tie is not broken by the order of rows."""

    places: list[list[float]]
    clients: list[int]
    leavers: list[int]

    @classmethod
    def learn(cls, encoder: Encoder, points: Floats, outcome: Floats, seed: int) -> Self:
        kept = sample_rows(np.arange(len(points)), MOST_STORED_ROWS, seed)
        places, place, clients = np.unique(points[kept].round(6), axis=0, return_inverse=True, return_counts=True)
        leavers = np.bincount(place, outcome[kept]).astype(int)
        return cls(encoder=encoder, places=places.tolist(), clients=clients.tolist(), leavers=leavers.tolist())

    @cached_property
    def _index(self) -> KDTree:
        return KDTree(self.places)

    def votes(self, values: pd.DataFrame) -> tuple[Integers, Integers]:
        """How many of each row's neighbours left, and how many neighbours there are."""
        _, nearest = self._index.query(self.points(values), range(1, min(N_NEIGHBOURS, len(self.places)) + 1))
        clients, leavers = np.array(self.clients)[nearest], np.array(self.leavers)[nearest]
        needed = clients.cumsum(axis=1) - clients < N_NEIGHBOURS
        return (leavers * needed).sum(axis=1), (clients * needed).sum(axis=1)

    def output(self, values: pd.DataFrame) -> Floats:
        return np.asarray(np.divide(*self.votes(values)))

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({NEIGHBOURS: self.output(values) - sum(self.leavers) / sum(self.clients)})

    def workings(self, row: pd.DataFrame, titles: Mapping[str, str]) -> Workings:
        (leavers,), (clients,) = self.votes(row)
        yield f"{leavers:,} of the {clients:,} most similar clients left", leavers / clients, "share who left"


class TreeAgent(PaperAgent):
    """Each list has an entry for each node. A leaf is its own child."""

    term: list[int]
    threshold: list[float]
    lower: list[int]
    upper: list[int]
    rate: list[float]

    @classmethod
    def learn(cls, encoder: Encoder, points: Floats, outcome: Floats, seed: int) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        model = DecisionTreeClassifier(max_depth=TREE_DEPTH, min_samples_leaf=SMALLEST_LEAF, random_state=seed)
        tree = model.fit(points, outcome).tree_
        lower, upper = np.where(
            tree.children_left < 0, range(tree.node_count), [tree.children_left, tree.children_right]
        )
        return cls(
            encoder=encoder,
            term=tree.feature.clip(0).tolist(),
            threshold=tree.threshold.tolist(),
            lower=lower.tolist(),
            upper=upper.tolist(),
            rate=tree.value[:, 0, 1].tolist(),
        )

    def paths(self, values: pd.DataFrame) -> Integers:
        """Each row's nodes from the root down, its leaf repeated to fill the row."""
        points = self.points(values).astype(np.float32)  # as scikit-learn compares them
        term, threshold, lower, upper = map(np.array, (self.term, self.threshold, self.lower, self.upper))
        nodes = [np.zeros(len(points), dtype=np.int64)]
        for _ in range(TREE_DEPTH):
            node = nodes[-1]
            nodes.append(np.where(points[range(len(points)), term[node]] <= threshold[node], lower[node], upper[node]))
        return np.column_stack(nodes)

    def output(self, values: pd.DataFrame) -> Floats:
        return np.array(self.rate)[self.paths(values)[:, -1]]

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        """Each step's change in the churn rate goes to the input that it tested."""
        paths = self.paths(values)
        added = np.zeros((len(paths), len(self.encoder.terms) + 1))
        tested = np.array(self.term)[paths[:, :-1]]
        np.add.at(added, (np.arange(len(paths))[:, None], tested), np.diff(np.array(self.rate)[paths]))
        return self.by_input(added)

    def workings(self, row: pd.DataFrame, titles: Mapping[str, str]) -> Workings:
        path = list(dict.fromkeys(self.paths(row)[0].tolist()))
        yield "all clients", self.rate[0], "share who left"
        for node, child in pairwise(path):
            term, is_lower = self.encoder.terms[self.term[node]], child == self.lower[node]
            test = _subject(term, row, titles, "is not" if is_lower else "is")
            if term.level is None:
                raw = np.sinh(self.threshold[node] * term.deviation + term.mean) * term.spread + term.median
                test += f" is {'at most' if is_lower else 'over'} {formatted(float(raw))}"
            yield test, self.rate[child], "share who left, of those on this path"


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
