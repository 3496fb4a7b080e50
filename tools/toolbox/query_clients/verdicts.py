"""What goes with a split: whether it is beyond chance and, for churn, its direction and what is left of the gap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.analysis.association import LEAST_EXPECTED, chance_of_gaps, chance_of_mean_gaps, trend
from churn_engine.analysis.chance import p_value
from churn_engine.wording import capitalised, formatted, listed
from tools.access.sql import joined, sql
from tools.query.adjusting import held_equal
from tools.query.cells import Cell
from tools.query.filters import filter_sql
from tools.query.measures import is_rate, measured_names
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.group_sentences import GroupWords
from tools.toolbox.query_clients.remarks import LIKELY, OVER_ALL, SURE, chance_words
from tools.toolbox.query_clients.table import COUNT

STEADY = 0.7  # the part of the gaps that a straight line must explain for churn to "rise with" a column
# With more rows the fit takes several times as long as the figures, which is wasted where there is no gap.
MOST_ROWS_WITHOUT_GAP = 100_000
WIDER = 1.1
FEWEST_FOR_A_MEAN = 10
MOST_GROUPS = 12
ALL_INPUTS = ("all",)


@dataclass(frozen=True)
class Verdict:
    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    adjusted: dict[tuple[Any, ...], float] = field(default_factory=dict)


def churn_split(question: Question, cells: list[Cell], arguments: QueryClients) -> Verdict:
    words = GroupWords(question)
    valued = words.valued(cells)
    if (
        len(valued) < 2
        or question.as_stored
        or question.catalog.label in question.catalog.underlying(question.splitting())
    ):
        return Verdict()
    if _shares_clients(question):
        return Verdict(["Some clients are in more than one of these groups, so the gap is not tested."])
    hits, trials = zip(*((cell.figures[0].hits, cell.figures[0].basis) for cell in valued), strict=True)
    if sum(hits) in (0, sum(trials)):
        return Verdict()
    chance = chance_of_gaps(hits, trials)
    tested = _tested(valued, chance)
    passing = [OVER_ALL] if any(cell.figures[0].value > 1 for cell in valued) else []
    if (arguments.having or arguments.limit) and not arguments.allow_for:
        return Verdict([*passing, tested])
    held = _held_equal(question, words, valued, arguments.allow_for, is_real=chance < LIKELY)
    return replace(held, lines=[*passing, *_with_direction(question, hits, trials, chance, tested), *held.lines])


def other_split(question: Question, cells: list[Cell]) -> Verdict:
    """Whether an observed mean or rate differs beyond chance, where each client counts once."""
    measure, catalog = question.measures[0], question.catalog
    valued = GroupWords(question).valued(cells)
    measured, splitting = catalog.underlying(measured_names(measure)), catalog.underlying(question.splitting())
    is_repeated = catalog.added or (question.pools(measure) and question.population.months > 1)
    is_given = any(column.role == "score" or column in splitting for column in measured)
    if is_repeated or is_given or question.as_stored or _shares_clients(question):
        return Verdict()
    if measure == COUNT and len(question.splits) == 2 and catalog.label not in splitting:
        return Verdict(_association(question, valued))
    figures = [cell.figures[0] for cell in valued]
    if is_rate(measure, catalog) and len(figures) > 1:
        chance = chance_of_gaps([figure.hits for figure in figures], [figure.basis for figure in figures])
        return Verdict([_tested(valued, chance)])
    means = [(figure.basis, figure.value, figure.spread) for figure in figures if figure.spread]
    means = [mean for mean in means if mean[0] >= FEWEST_FOR_A_MEAN]
    if len(means) < 2:
        return Verdict()
    note = f"Chance is judged by Welch's test, among the groups of {FEWEST_FOR_A_MEAN} clients or more."
    return Verdict([_tested(valued, chance_of_mean_gaps(*zip(*means, strict=True)))], [note])


def _association(question: Question, cells: list[Cell]) -> list[str]:
    """Pearson's chi-square test, where the counts are large enough for it."""
    from scipy.special import chdtrc

    pairs = math.prod(len({cell.keys[place] for cell in cells}) for place in (0, 1))
    if not 0 < pairs <= sum(cell.clients for cell in cells):  # too sparse to test, and perhaps too large to build
        return []
    counts = pd.Series({cell.keys: cell.clients for cell in cells}).unstack(fill_value=0).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if min(counts.shape) < 2 or (expected < LEAST_EXPECTED).mean() > 0.2:
        return []
    chance = chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), ((counts - expected) ** 2 / expected).sum())
    return [f"The link between {listed(split.heading for split in question.splits)} {chance_words(chance)}."]


def _tested(cells: list[Cell], chance: float) -> str:
    return f"The {'gap' if len(cells) == 2 else 'difference between the groups'} {chance_words(chance)}."


def _shares_clients(question: Question) -> bool:
    for group in question.groups:
        if group.groups:
            tests = joined(
                " + ", (sql("({} IS TRUE)::INT", filter_sql(where, question.catalog)) for where in group.groups)
            )
            if question.view.rows(*sql("SELECT 1 FROM ({}) WHERE {} > 1 LIMIT 1", question.population.rows, tests)):
                return True
    return False


def _with_direction(
    question: Question, hits: Sequence[int], trials: Sequence[int], chance: float, tested: str
) -> list[str]:
    """Over many small groups, a trend may be clear although no one of them stands out."""
    split, *others = question.splits
    if others or not split.is_ordered or len(hits) < 3:
        return [tested]
    errors, explained = trend(hits, trials)
    moves, of_trend = f"churn {'rises' if errors > 0 else 'falls'} with {split.heading}", p_value(errors)
    if chance >= LIKELY:
        return [f"On the whole {moves}, and that trend {chance_words(of_trend)}." if of_trend < SURE else tested]
    if explained >= STEADY / 2:
        return [f"{capitalised(moves)}." if explained >= STEADY else f"On the whole {moves}, but not steadily.", tested]
    return [f"Churn neither rises nor falls steadily with {split.heading}.", tested]


def _held_equal(
    question: Question, words: GroupWords, cells: list[Cell], named: tuple[str, ...], *, is_real: bool
) -> Verdict:
    if not (named or is_real) and sum(cell.figures[0].basis for cell in cells) > MOST_ROWS_WITHOUT_GAP:
        return Verdict(notes=["With no clear gap to explain, other inputs are allowed for only when you ask."])
    ranked = sorted(words.sizeable(cells), key=lambda cell: cell.figures[0].value)
    high, low = ranked[-1], ranked[0]
    fitted = list(dict.fromkeys([high, low, *sorted(cells, key=lambda cell: -cell.clients)[:MOST_GROUPS]]))
    held = held_equal(question, cells, fitted, () if named == ALL_INPUTS else named)
    if held is None:
        return Verdict(["There is too little here to allow for anything else."] if named else [])
    what = listed(held.titles) if named and named != ALL_INPUTS else "the other inputs"
    (gap, *ends), raw = held.gap, high.figures[0].value - low.figures[0].value
    notes = [f"Held equal by logistic regression{held.sampled}: {listed(held.titles)}. What remains proves no cause."]
    # An interval for the two ends of many chance differences would make them look real.
    if is_real or len(cells) == 2:
        notes.append(f"The 95% interval of the gap that remains is {_points(ends[0])} to {_points(ends[1])}.")
    fate = _fate(raw, gap, ends) if is_real else f"the gap is {_points(gap)}"
    return Verdict([f"Allowing for {what}, {fate}."], notes, held.rates if len(fitted) == len(cells) else {})


def _fate(raw: float, gap: float, ends: list[float]) -> str:
    if ends[0] <= 0 and ends[1] >= raw / 2:
        return f"the gap is too uncertain to judge ({_points(ends[0]).removesuffix(' points')} to {_points(ends[1])})"
    if ends[0] <= 0 <= ends[1]:
        return f"no clear gap remains ({_points(gap)}, from {_points(raw)})"
    if gap < 0:
        return f"the gap reverses, to {_points(-gap)} the other way"
    if gap > WIDER * raw:
        return f"the gap widens from {_points(raw).removesuffix(' points')} to {_points(gap)}"
    if gap >= raw:
        return f"the whole gap remains ({_points(gap)})"
    return f"{_points(gap).removesuffix(' points')} of the gap's {_points(raw)} remain"


def _points(gap: float) -> str:
    return formatted(gap, "points").removeprefix("+")
