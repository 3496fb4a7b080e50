"""Why a figure moved between two periods: chance, the season, the mix of clients, or some groups' own rates.

As in Adtributor (Bhagwan et al., 2014), a group is named for being surprising, not for being large. Unlike there, it
may have two conditions, and must be beyond chance after paying for the search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from churn_engine.analysis.causes import Cause, causes, cell_figures, unit_figures
from churn_engine.analysis.chance import ratio
from churn_engine.analysis.movement import ECHO, Figure, Movement, Verdict
from churn_engine.analysis.rows import ONCE, Table, as_rows, draw, month_number, row_draw
from churn_engine.analysis.rules import Condition, Rule, candidates, renamed
from churn_engine.analysis.search import Effort, Search
from churn_engine.analysis.two_periods import Cells, TwoPeriods
from churn_engine.errors import UserError

MOST_GROUPS = 3
CUTS = 10
GROUP_ECHO = 2.0  # a season of a group's own is rarer than one of the whole book, so it needs more proof
SEARCHED_ROWS = 20_000  # of those with an event, and as many again of those without
# By how much a group's score must exceed its cost. Where nothing else moved, the group alone must show a change.
LEAST_MERIT = {"real": 0.0, "season": 2.5, "chance": 2.5}

Months = tuple[str, str]  # the first and the last, as in ("2025-10", "2025-12")


@dataclass(frozen=True)
class Part:
    """A group, or with no rule everyone else. Its `mix` and `rate` are what it adds to the whole figure's change."""

    rule: Rule
    movement: Movement
    shares: tuple[float, float]  # of the rows, before and after
    mix: float
    rate: float

    @property
    def contribution(self) -> float:
        return self.mix + self.rate


@dataclass(frozen=True)
class Change:
    movement: Movement
    year_before: Movement | None
    verdict: Verdict
    groups: list[Part]  # beyond chance and season, the largest first; they share no row
    rest: Part
    by_value: list[Part]  # where one category alone was searched: each of its values
    by_month: pd.Series  # the figure in every month of the rows


def explain_change(
    table: Table,
    value: str,
    before: Months,
    after: Months,
    columns: Sequence[str] | None = None,
    *,
    total: bool = False,
    once: bool = True,
    client: str = "client_id",
    month: str = "month",
    seed: int = 0,
) -> Change:
    """The change in the mean of `value` over the monthly rows, or in its `total` per month.

    `once` is for a value that a client has in one month at most, such as leaving. Give False for a balance.
    """
    source, figure = as_rows(table), Figure(_numbers(before), _numbers(after), total, once)
    if max(figure.before[0], figure.after[0]) <= min(figure.before[1], figure.after[1]):
        raise UserError("The two periods overlap. Choose periods that share no month.")
    names = source.attributes(columns, value, client, month)
    rows = source.select(
        names,
        client=f"{source.column(client)}::VARCHAR",
        month=month_number(source.column(month)),
        y=f"{source.column(value)}::DOUBLE",
    ).then("SELECT * WHERE y IS NOT NULL")
    periods = TwoPeriods(rows, figure, list(names))
    moved, earlier = _movements(figure, periods.whole, -1)
    verdict = moved.verdict(earlier)
    *groups, rest = _groups(periods, _proposals(periods, verdict, seed) if names else [], verdict)
    if verdict == "season" and groups and rest.movement.errors * np.sign(moved.change) < ECHO:
        verdict = "real"  # a season would have moved the others too
    values = _each_value(periods) if len(names) == 1 and not rows.is_number("x0") else []
    named = [[replace(part, rule=renamed(part.rule, names)) for part in parts] for parts in (groups, values)]
    groups, values = (sorted(parts, key=lambda part: -abs(part.contribution)) for parts in named)
    months = periods.months.set_index(pd.PeriodIndex.from_ordinals(periods.months["month"] - 1970 * 12, freq="M"))
    return Change(moved, earlier, verdict, groups, rest, values, months["y"] / (1 if total else months["n"]))


def _numbers(months: Months) -> tuple[int, int]:
    first, last = (pd.Period(month, "M") for month in months)
    return first.year * 12 + first.month - 1, last.year * 12 + last.month - 1


def _movements(figure: Figure, cells: Cells, number: int) -> tuple[Movement, Movement | None]:
    now, earlier = cells
    return figure.movement(now.loc[number]), None if earlier is None else figure.movement(earlier.loc[number])


class _Proposal(NamedTuple):
    rule: Rule
    cause: Cause
    cost: float


def _proposals(periods: TwoPeriods, verdict: Verdict, seed: int) -> list[_Proposal]:
    figure, (sample, figures, noise) = periods.figure, _sample(periods, seed)
    costs = candidates(sample, CUTS, blanks=figure.once)
    search = Search(sample, costs, Effort(depth=2, must_add=1.1, least_merit=LEAST_MERIT[verdict]))
    tried = [own for own in causes(figure, figure.movement(periods.overall)) if verdict != "season" or not own.is_mix]
    found: list[_Proposal] = []
    while len(found) < MOST_GROUPS:
        whole, rules = figures.sum(axis=1, keepdims=True), [own.rule for own in found]
        best = ((search.best(figures, cause.among(whole, noise), rules), cause) for cause in tried)
        rule, cause = next((pair for pair in best if pair[0]), ((), None))
        if cause is None:
            break
        found.append(_Proposal(rule, cause, search.cost(rule)))
        figures = figures * ~search.passes(rule)
    return found


def _sample(periods: TwoPeriods, seed: int) -> tuple[pd.DataFrame, np.ndarray, float]:
    """The units to search, their weighted figures, and how much noisier those are than all the units' would be."""
    once, count = periods.figure.once, periods.overall["units"]
    sizes = (periods.events if once else count, count)
    shares = [min(1.0, SEARCHED_ROWS / max(size, 1)) if count > 3 * SEARCHED_ROWS else 1.0 for size in sizes]
    spot = row_draw(draw("client", seed), "month") if min(shares) < 1 else "0"
    drawn = periods.units.then(
        f"SELECT *, {spot} AS spot, if(y0 != 0 OR y1 != 0, ?, ?)::DOUBLE AS share {ONCE}", shares
    )
    sample = drawn.get("SELECT * EXCLUDE (client) WHERE spot < share ORDER BY client, month")
    weight, figures = 1 / sample["share"].to_numpy(), unit_figures(periods.figure, periods.overall, sample)
    values = figures[1] + figures[3] if once else figures[1]
    spread = (values - np.average(values, weights=weight)) ** 2
    noise = float(weight**2 @ spread / (weight @ spread)) if spread.any() else 1.0
    return sample[periods.attributes], figures * weight, noise


def _groups(periods: TwoPeriods, proposals: list[_Proposal], verdict: Verdict) -> list[Part]:
    """The proposals that all the rows bear out and no season explains, then everyone else."""
    figure, rules = periods.figure, [own.rule for own in proposals]
    cells, kept = periods.cells(rules), []
    for number, (_, cause, cost) in enumerate(proposals):
        inside, whole = (
            cell_figures(figure, periods.overall, own)
            for own in (cells.now.iloc[number], cells.now.iloc[number:].sum())
        )
        fit, will_do = cause.score(inside, whole)
        moved, earlier = _movements(figure, cells, number)
        if (
            will_do[0]
            and fit[0] - cost > LEAST_MERIT[verdict]
            and (cause.is_mix or not moved.repeats(earlier, GROUP_ECHO))
        ):
            kept.append(number)
    merged = cells.now.loc[[*kept, -1]]
    merged.loc[-1] = cells.now.drop(kept).sum()
    return _parts(periods, [*(rules[number] for number in kept), ()], merged, merged.loc[-1])


def _each_value(periods: TwoPeriods) -> list[Part]:
    common = periods.units.get("SELECT x0 WHERE x0 IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 100")
    rules: list[Rule] = [(Condition("x0", among=(value,)),) for value in common["x0"].tolist()]
    return [own for own in _parts(periods, [*rules, ()], periods.cells(rules).now, periods.overall) if any(own.shares)]


def _parts(periods: TwoPeriods, rules: list[Rule], cells: pd.DataFrame, displaced: pd.Series) -> list[Part]:
    figure, rows = periods.figure, periods.overall
    usual = ratio(displaced[["y0", "y1"]].to_numpy(), displaced[["n0", "n1"]].to_numpy()).mean()
    added = figure.parts(cells, float(usual)).to_numpy().tolist()
    return [
        Part(rule, figure.movement(own), (own["n0"] / rows["n0"], own["n1"] / rows["n1"]), mix, rate)
        for rule, (_, own), (mix, rate) in zip(rules, cells.iterrows(), added, strict=True)
    ]
