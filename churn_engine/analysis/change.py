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
from churn_engine.analysis.movement import ECHO, SUMS, Cells, Figure, Movement, TwoPeriods, Verdict
from churn_engine.analysis.rows import Table, as_rows, draw, month_number, row_draw
from churn_engine.analysis.rules import Condition, Rule, candidates, renamed
from churn_engine.analysis.search import Effort, Search
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import Z_95

MOST_GROUPS = 3
CUTS = 10
FEW_EVENTS = 3000
CLEAR = 2.7  # the score of a single test at the 1% level
GROUP_ECHO = 2.0  # a season of a group's own is rarer than one of the whole book, so it needs more proof
SEARCHED_ROWS = 20_000  # of those with an event, and as many again of those without
# By how much a group's score must exceed its cost. Where nothing else moved, the group alone must show a change.
LEAST_MERIT = {"real": 0.0, "season": 4.5, "chance": 4.5}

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
    spot: str | None = None,
    seed: int = 0,
) -> Change:
    """The change in the mean of `value` over the monthly rows, or in its `total` per month.

    `once` is for a value that a client has in one month at most, such as leaving. Give False for a balance.
    Many rows are sampled for the search, by their id and month, or faster by a `spot` of their own in [0, 1).
    """
    source, figure = as_rows(table), Figure(_numbers(before), _numbers(after), total, once)
    if max(figure.before[0], figure.after[0]) <= min(figure.before[1], figure.after[1]):
        raise UserError("The two periods overlap. Choose periods that share no month.")
    names = source.attributes(columns, value, client, month, spot)
    who, when = f"{source.column(client)}::VARCHAR", f"{source.column(month)}::DATE"
    rows = source.select(
        names,
        client=who,
        month=when,
        spot=source.column(spot, row_draw(draw(who, seed), month_number(when))),
        y=f"{source.column(value)}::DOUBLE",
    ).then("SELECT * WHERE y IS NOT NULL")
    periods = TwoPeriods(rows, figure, list(names))
    moved, earlier = _movements(figure, periods.whole, -1)
    verdict = moved.verdict(earlier)
    *groups, rest = _groups(periods, _search(periods, moved, verdict, seed) if names else [])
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
    needed: float  # the score that it must reach on all the rows


def _search(periods: TwoPeriods, moved: Movement, verdict: Verdict, seed: int) -> list[_Proposal]:
    """With few events, the earlier period gives a noisy idea of a group's usual rate, and a year gives a better one.

    A group that stands out against the year has paid for the search, and need only be clear between the two periods.
    """
    tried = [cause for cause in causes(periods.figure, moved) if verdict != "season" or not cause.is_mix]
    direct = _proposals(periods, tried, LEAST_MERIT[verdict], seed)
    is_noisy = periods.figure.once and periods.events < FEW_EVENTS and not any(part.cause.is_mix for part in direct[:1])
    if not is_noisy or (longer := periods.with_longer_past()) is None:
        return direct
    found = _proposals(longer, [cause for cause in tried if not cause.is_mix], LEAST_MERIT[verdict], seed)
    found = [found[at]._replace(needed=CLEAR) for at in _borne_out(longer, found, longer.cells(_rules(found)))]
    return found if _borne_out(periods, found, periods.cells(_rules(found))) else direct


def _rules(proposals: list[_Proposal]) -> list[Rule]:
    return [proposal.rule for proposal in proposals]


def _proposals(periods: TwoPeriods, tried: list[Cause], least_merit: float, seed: int) -> list[_Proposal]:
    sample, figures, noise = _sample(periods, seed)
    costs = candidates(sample, CUTS, blanks=periods.figure.once)
    search = Search(sample, costs, Effort(depth=2, must_add=1.1, least_merit=least_merit))
    found: list[_Proposal] = []
    while len(found) < MOST_GROUPS:
        whole = figures.sum(axis=1, keepdims=True)
        best = ((search.best(figures, cause.among(whole, noise), _rules(found)), cause) for cause in tried)
        rule, cause = next((pair for pair in best if pair[0]), ((), None))
        if cause is None:
            break
        found.append(_Proposal(rule, cause, search.cost(rule) + least_merit))
        figures = figures * ~search.passes(rule)
    return found


def _sample(periods: TwoPeriods, seed: int) -> tuple[pd.DataFrame, np.ndarray, float]:
    """The units to search, their weighted figures, and how much noisier those are than all the units' would be."""
    once, count = periods.figure.once, periods.overall["units"]
    events = periods.events if once else count
    most = SEARCHED_ROWS * (3 if events < FEW_EVENTS or not once else 1)
    shares = [min(1.0, most / max(size, 1)) for size in (events, count)]
    spot = "0" if min(shares) == 1 else "spot" if once else row_draw(draw("client", seed), "month")
    drawn = periods.units.then(f"SELECT *, if(y != 0, {shares[0]}, {shares[1]})::DOUBLE AS share")
    columns = ", ".join([*periods.attributes, *SUMS, "share"])
    sample = drawn.get(f"SELECT {columns} WHERE {spot} < share ORDER BY client, month")
    weight, figures = 1 / sample["share"].to_numpy(), unit_figures(periods.figure, periods.overall, sample)
    values = figures[1] + figures[3] if once else figures[1]
    spread = (values - np.average(values, weights=weight)) ** 2
    noise = float(weight**2 @ spread / (weight @ spread)) if spread.any() else 1.0
    return sample[periods.attributes], figures * weight, noise


def _borne_out(periods: TwoPeriods, proposals: list[_Proposal], cells: Cells) -> list[int]:
    """The places of those that reach their score on all the rows, and that no season explains."""

    def holds(number: int, proposal: _Proposal) -> bool:
        sums = (cells.now.iloc[number], cells.now.iloc[number:].sum())
        fit, will_do = proposal.cause.score(*(cell_figures(periods.figure, periods.overall, cell) for cell in sums))
        moved, earlier = _movements(periods.figure, cells, number)
        # Among the few events that are left, a later group can seem to move only because the rest moved the other way.
        if number and periods.figure.once and not proposal.cause.is_mix and abs(moved.errors) < Z_95:
            return False
        return bool(will_do[0] and fit[0] > proposal.needed) and (
            proposal.cause.is_mix or not moved.repeats(earlier, GROUP_ECHO)
        )

    return [number for number, proposal in enumerate(proposals) if holds(number, proposal)]


def _groups(periods: TwoPeriods, proposals: list[_Proposal]) -> list[Part]:
    """Those that are borne out, then everyone else."""
    cells = periods.cells(_rules(proposals))
    kept = _borne_out(periods, proposals, cells)
    merged = cells.now.loc[[*kept, -1]]
    merged.loc[-1] = cells.now.drop(kept).sum()
    return _parts(periods, [*(proposals[number].rule for number in kept), ()], merged, merged.loc[-1])


def _each_value(periods: TwoPeriods) -> list[Part]:
    common = periods.units.get("SELECT x0 WHERE x0 IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 100")
    rules: list[Rule] = [(Condition("x0", among=(value,)),) for value in common["x0"].tolist()]
    return [
        part for part in _parts(periods, [*rules, ()], periods.cells(rules).now, periods.overall) if any(part.shares)
    ]


def _parts(periods: TwoPeriods, rules: list[Rule], cells: pd.DataFrame, displaced: pd.Series) -> list[Part]:
    figure, rows = periods.figure, periods.overall
    usual = ratio(displaced[["y0", "y1"]].to_numpy(), displaced[["n0", "n1"]].to_numpy()).mean()
    added = figure.parts(cells, float(usual)).to_numpy().tolist()
    return [
        Part(rule, figure.movement(cell), (cell["n0"] / rows["n0"], cell["n1"] / rows["n1"]), mix, rate)
        for rule, (_, cell), (mix, rate) in zip(rules, cells.iterrows(), added, strict=True)
    ]
