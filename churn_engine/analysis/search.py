"""The search for rules that pick out unusual rows: pockets of churn, of change, and of a model's mistakes.

It is the beam search of subgroup discovery (as in pysubgroup), with two departures. One histogram scores all of a
column's conditions at once, and a rule may also swap a condition, so that an early cut is not final.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.analysis.rules import Condition, Rule

# From the sums of each figure (rows) under each rule (columns) to how unusual each rule is, and whether it would do
# as an answer. One that would not may still lead to one that does.
Scores = tuple[np.ndarray, np.ndarray]
Score = Callable[[np.ndarray], Scores]
Places = tuple[int, ...]  # a rule, as its conditions' places in the search's list


@dataclass(frozen=True)
class Effort:
    depth: int  # conditions in a rule
    must_add: float  # the factor by which each further condition must raise the score
    width: int = 8  # rules kept at each step
    per_column: int = 1  # conditions of one column that may extend the same rule
    least_merit: float = 0.0  # by which the score must exceed the cost
    swaps: int = 1  # further steps, which only exchange conditions


@dataclass(frozen=True)
class _Bins:
    """A column, coded so that no condition tells apart two rows of one bin."""

    codes: np.ndarray
    places: np.ndarray
    members: np.ndarray  # bins by conditions


def _best(count: int, merits: Mapping[Places, float]) -> list[Places]:
    return heapq.nsmallest(count, merits, key=lambda rule: (-merits[rule], len(rule), rule))


class Search:
    def __init__(self, table: pd.DataFrame, costs: Mapping[Condition, float], effort: Effort) -> None:
        self._conditions, self._costs, self._effort = list(costs), np.array([*costs.values()]), effort
        places: dict[str, list[int]] = {}
        for place, condition in enumerate(self._conditions):
            places.setdefault(condition.column, []).append(place)
        self._bins = {name: self._binned(table[name], numbers) for name, numbers in places.items()}
        self._rows = len(table)

    def _binned(self, values: pd.Series, places: list[int]) -> _Bins:
        """The last bin holds the blanks, and the one before it what is over every cut, or of no listed category."""
        chosen = [self._conditions[place] for place in places]
        if cuts := sorted({end for condition in chosen for end in condition.ends}):
            codes, tops = np.searchsorted(cuts, values.to_numpy(float, na_value=np.nan)), np.c_[[*cuts, np.inf]]
            members = (tops > [c.above for c in chosen]) & (tops <= [c.at_most for c in chosen])
        else:
            listed = list(dict.fromkeys(value for condition in chosen for value in condition.among))
            found, distinct = pd.factorize(values, use_na_sentinel=False)
            codes = (pd.Index(listed, dtype=object).get_indexer(distinct.astype(object)) % (len(listed) + 1))[found]
            members = np.array([[value in c.among for c in chosen] for value in [*listed, None]])
        is_blank = np.array([not (c.among or c.ends) for c in chosen])
        members = np.vstack([members & ~is_blank, is_blank])
        return _Bins(np.where(values.isna(), len(members) - 1, codes), np.array(places), members.astype(float))

    def passes(self, rule: Rule) -> np.ndarray:
        inside = np.ones(self._rows, dtype=bool)
        for condition in rule:
            inside &= self._members(condition)[self._bins[condition.column].codes]
        return inside

    def _members(self, condition: Condition) -> np.ndarray:
        bins = self._bins[condition.column]
        return np.asarray(bins.members[:, bins.places.searchsorted(self._conditions.index(condition))] > 0)

    def cost(self, rule: Rule) -> float:
        return float(sum(self._costs[self._conditions.index(condition)] for condition in rule))

    def best(self, figures: np.ndarray, score: Score, apart_from: Sequence[Rule] = ()) -> Rule:
        """The rule whose score most exceeds its cost, or none. No row can pass both it and one of `apart_from`.

        `figures` has a row for each figure and a column for each row of the table.
        """
        effort = self._effort
        excludes = np.array([self._excluding(rule) for rule in apart_from], dtype=bool)
        excludes = excludes.reshape(len(apart_from), len(self._conditions))
        answers: dict[Places, float] = {}
        extended: set[Places] = set()
        parents: set[Places] = {()} if self._conditions else set()
        for _ in range(effort.depth + effort.swaps):
            found = [child for parent in sorted(parents) for child in self._children(parent, figures, score, excludes)]
            answers |= {rule: merit for rule, merit, will_do in found if will_do and merit > effort.least_merit}
            extended |= parents
            merits = {rule: merit for rule, merit, _ in found}
            beam = [*_best(effort.width, merits), *_best(1, answers)]
            shorter = {rule[:at] + rule[at + 1 :] for rule in beam for at in range(len(rule))}
            parents = {rule for rule in (*beam, *shorter) if len(rule) < effort.depth} - extended
        return self._rule(next(iter(_best(1, answers)), ()))

    def _rule(self, places: Places) -> Rule:
        return tuple(self._conditions[place] for place in places)

    def _excluding(self, rule: Rule) -> np.ndarray:
        """For each condition, whether it contradicts the rule."""
        excludes = np.zeros(len(self._conditions), dtype=bool)
        for condition in rule:
            bins = self._bins[condition.column]
            excludes[bins.places] |= self._members(condition) @ bins.members == 0
        return excludes

    def _children(
        self, parent: Places, figures: np.ndarray, score: Score, excludes: np.ndarray
    ) -> Iterator[tuple[Places, float, bool]]:
        """The parent with each column's best conditions, and with the best of those that make it an answer."""
        scores, fits = score(self._sums(parent, figures))
        merits = scores / self._effort.must_add ** len(parent) - self._costs - self._costs[[*parent]].sum()
        merits[[*parent]] = -np.inf
        will_do = fits & excludes[~excludes[:, parent].any(axis=1)].all(axis=0)
        chosen = {int(np.where(will_do, merits, -np.inf).argmax())}
        for bins in self._bins.values():
            chosen.update(
                bins.places[np.argsort(-merits[bins.places], kind="stable")[: self._effort.per_column]].tolist()
            )
        added = sorted(chosen - {*parent})
        rules = (tuple(sorted((*parent, at))) for at in added)
        return zip(rules, merits[added].tolist(), will_do[added].tolist(), strict=True)

    def _sums(self, parent: Places, figures: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(self.passes(self._rule(parent)))
        inside, sums = figures.take(rows, axis=1), np.empty((len(figures), len(self._conditions)))
        for bins in self._bins.values():
            codes = bins.codes.take(rows)
            histograms = np.array([np.bincount(codes, figure, len(bins.members)) for figure in inside])
            sums[:, bins.places] = histograms @ bins.members
        return sums

    def in_turn(self, figures: np.ndarray, score: Score, most: int, *, apart: bool) -> list[Rule]:
        """The best rule, then the best among the rows that it leaves, so that the rules tell different stories."""
        rules: list[Rule] = []
        while len(rules) < most and (rule := self.best(figures, score, rules if apart else ())):
            rules.append(rule)
            figures = figures * ~self.passes(rule)
        return rules
