"""Why a figure moved between two periods: chance, the season, the mix of clients, or some groups' own rates.

As in Adtributor (Bhagwan et al., 2014), a group is named for being surprising, not for being large. Unlike there, it
may have two conditions, and must be beyond chance after paying for the search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from churn_engine.analysis.causes import Cause, causes, figures_sql
from churn_engine.analysis.chance import ratio
from churn_engine.analysis.movement import ECHO, PRODUCTS, SUMS, Figure, Movement, Verdict
from churn_engine.analysis.rows import Rows, Table, as_rows, draw, month_number, row_draw
from churn_engine.analysis.rules import Condition, Rule, candidates, renamed, rule_number_sql
from churn_engine.analysis.search import Effort, Search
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
    periods = _Periods(rows, figure, list(names))
    moved, earlier = periods.movements(periods.overall, periods.overall_year_before)
    verdict = moved.verdict(earlier)
    *groups, rest = periods.parts(_search(periods, verdict, seed) if names else [])
    if verdict == "season" and groups and rest.movement.errors * np.sign(moved.change) < ECHO:
        verdict = "real"  # a season would have moved the others too
    is_one_category = len(names) == 1 and not rows.is_number("x0")
    values = periods.parts(_each_value(periods.units), merge_seasonal=False) if is_one_category else []
    named = [[replace(part, rule=renamed(part.rule, names)) for part in parts] for parts in (groups, values)]
    groups, values = (sorted(parts, key=lambda part: -abs(part.contribution)) for parts in named)
    return Change(moved, earlier, verdict, groups, rest, [part for part in values if any(part.shares)])


def _numbers(months: Months) -> tuple[int, int]:
    first, last = (pd.Period(month, "M") for month in months)
    return first.year * 12 + first.month - 1, last.year * 12 + last.month - 1


class _Periods:
    """The two periods' units, and those of a year before where the rows reach so far and the season could matter."""

    def __init__(self, rows: Rows, figure: Figure, attributes: list[str]) -> None:
        self.figure, self.attributes, self.units = figure, attributes, figure.units(rows, attributes)
        self.overall = cells(self.units, []).sum()
        if not (self.overall["n0"] and self.overall["n1"]):
            raise UserError("One of the two periods has no such clients. Widen the conditions or choose other periods.")
        before, after = ((first - 12, last - 12) for first, last in (figure.before, figure.after))
        same_season = all((early - late) % 12 == 0 for early, late in zip(before, after, strict=True))
        on_record = not same_season and rows.get("SELECT min(month)").iat[0, 0] <= min(*before, *after)
        self._earlier = replace(figure, before=before, after=after).units(rows, attributes) if on_record else None
        self.overall_year_before = None if self._earlier is None else cells(self._earlier, []).sum()

    def movements(self, now: pd.Series, then: pd.Series | None) -> tuple[Movement, Movement | None]:
        return self.figure.movement(now), None if then is None else self.figure.movement(then)

    def parts(self, found: list[tuple[Rule, Cause | None]], *, merge_seasonal: bool = True) -> list[Part]:
        """The rules' parts, then that of everyone else."""
        rules = [rule for rule, _ in found]
        now = cells(self.units, rules) if rules else self.overall.to_frame(-1).T
        if rules and merge_seasonal and self._earlier is not None:
            then = cells(self._earlier, rules)
            for number, (_, cause) in enumerate(found):
                own, earlier = self.movements(now.loc[number], then.loc[number])
                if cause and not cause.is_mix and own.repeats(earlier, GROUP_ECHO):
                    now.loc[-1] += now.loc[number]
                    now = now.drop(number)
        base = now.loc[-1] if merge_seasonal else self.overall
        added = self.figure.parts(now, float(ratio([base["y0"], base["y1"]], [base["n0"], base["n1"]]).mean()))
        return [
            Part(
                () if number < 0 else rules[number],
                self.figure.movement(own),
                (own["n0"] / self.overall["n0"], own["n1"] / self.overall["n1"]),
                *added.loc[number],
            )
            for number, own in now.iterrows()
        ]


def cells(units: Rows, rules: list[Rule], more: Sequence[str] = ()) -> pd.DataFrame:
    """The sums and products under each rule's number, then under -1 for the rest. `more` adds figures, numbered."""
    number, parameters = rule_number_sql(rules)
    sums = {**{name: name for name in SUMS}, **PRODUCTS, **{f"f{at}": sql for at, sql in enumerate(more)}}
    found = units.get(
        f"SELECT {number} AS rule, {', '.join(f'sum({sql})::DOUBLE AS {name}' for name, sql in sums.items())} GROUP BY 1",
        parameters,
    )
    return found.set_index("rule").reindex([*range(len(rules)), -1], fill_value=0.0)


def _each_value(units: Rows) -> list[tuple[Rule, Cause | None]]:
    values = units.get("SELECT x0 WHERE x0 IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 100")["x0"].tolist()
    return [((Condition("x0", among=(value,)),), None) for value in values]


def _search(periods: _Periods, verdict: Verdict, seed: int) -> list[tuple[Rule, Cause | None]]:
    figure, moved = periods.figure, periods.figure.movement(periods.overall)
    figures = figures_sql(figure, periods.overall)
    sample, sums, noise = _sample(periods, figures, seed)
    costs = candidates(sample, CUTS, blanks=figure.once)
    search = Search(sample, costs, Effort(depth=2, must_add=1.1, least_merit=LEAST_MERIT[verdict]))
    tried = [cause for cause in causes(figure, moved) if verdict != "season" or not cause.is_mix]
    found: list[tuple[Rule, Cause | None]] = []
    while len(found) < MOST_GROUPS:
        whole, rules = sums.sum(axis=1, keepdims=True), [rule for rule, _ in found]
        best = ((search.best(sums, cause.among(whole, noise), rules), cause) for cause in tried)
        rule, cause = next((pair for pair in best if pair[0]), ((), None))
        if cause is None:
            break
        if noise > 1:  # the sample proposed it, and all the rows must bear it out
            inside, outside = cells(periods.units, [*rules, rule], figures).to_numpy()[-2:, -len(figures) :, None]
            fit, will_do = cause.score(inside, inside + outside)
            if not will_do[0] or fit[0] - search.cost(rule) <= LEAST_MERIT[verdict]:
                break
        found.append((rule, cause))
        sums = sums * ~search.passes(rule)
    return found


def _sample(periods: _Periods, figures: list[str], seed: int) -> tuple[pd.DataFrame, np.ndarray, float]:
    """The units to search, their weighted figures, and how much noisier those are than all the units' would be."""
    has_event = "y0 != 0 OR y1 != 0" if periods.figure.once else "FALSE"
    count, events = periods.units.get(f"SELECT count(*), count(*) FILTER ({has_event})").iloc[0]
    shares = [min(1.0, SEARCHED_ROWS / max(size, 1)) if count > 3 * SEARCHED_ROWS else 1.0 for size in (events, count)]
    drawn = periods.units.then(f"SELECT *, if({has_event}, ?, ?)::DOUBLE AS share", shares)
    kept = f"{row_draw(draw('client', seed), 'month')} < share" if min(shares) < 1 else "TRUE"
    named = [*periods.attributes, "share", *(f"({sql})::DOUBLE AS f{at}" for at, sql in enumerate(figures))]
    sample = drawn.get(f"SELECT {', '.join(named)} WHERE {kept} ORDER BY client, month")
    weight, values = 1 / sample["share"].to_numpy(), sample.iloc[:, -len(figures) :].to_numpy().T
    spread = values[1] + values[3] if periods.figure.once else values[1]
    spread = (spread - np.average(spread, weights=weight)) ** 2
    noise = float(weight**2 @ spread / (weight @ spread)) if spread.any() else 1.0
    return sample[periods.attributes], values * weight, noise
