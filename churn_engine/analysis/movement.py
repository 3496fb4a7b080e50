"""How far a figure moved between two periods, and whether chance or the season would move it as far."""

import math
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import needed, ratio, surprise
from churn_engine.analysis.rows import Rows, month_number
from churn_engine.analysis.rules import Rule, rule_number_sql
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import Z_95

SUMS = ["n0", "y0", "n1", "y1"]  # the rows and their values' total, before and after
PRODUCTS = {a + b: f"{a} * {b}" for a, b in combinations_with_replacement(SUMS, 2)}
ECHO = 1.0  # standard errors by which last year must have moved the same way, for the season to be a cause

Verdict = Literal["chance", "season", "real"]

FIGURES = {"units": "1", **{name: name for name in SUMS}, **PRODUCTS}


def sum_of_squares(sums: pd.Series, slopes: np.ndarray) -> float:
    """Over the units, of each one's `SUMS` weighted by the slopes."""
    products = np.array([[sums.get(a + b, sums.get(b + a)) for a in SUMS] for b in SUMS], dtype=float)
    return max(float(slopes @ products @ slopes), 0)


def _first_day(month: int) -> str:
    return f"DATE '{month // 12}-{month % 12 + 1}-01'"


@dataclass(frozen=True)
class Movement:
    before: float
    after: float
    error: float
    errors: float  # the change, in standard errors

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def interval(self) -> tuple[float, float]:
        return self.change - Z_95 * self.error, self.change + Z_95 * self.error

    def repeats(self, earlier: "Movement | None", echo: float = ECHO) -> bool:
        """Whether it moved alike a year before: in proportion, where all four levels are positive."""
        if earlier is None or earlier.errors * math.copysign(1, self.change) < echo:
            return False
        in_proportion = min(self.before, self.after, earlier.before, earlier.after) > 0
        (now, now_error), (then, then_error) = (
            (math.log(period.after / period.before), period.error / math.sqrt(period.after * period.before))
            if in_proportion
            else (period.change, period.error)
            for period in (self, earlier)
        )
        return abs(now) - abs(then) < needed() * math.hypot(now_error, then_error)

    def verdict(self, earlier: "Movement | None") -> Verdict:
        if abs(self.errors) < needed(2):
            return "chance"
        return "season" if self.repeats(earlier) else "real"


@dataclass(frozen=True)
class Figure:
    """A mean over the rows or a `total` per month, in two periods given as their first and last month's numbers.

    With `once`, a client adds to it in one month at most, as in leaving, and so the rows are independent. Otherwise
    a client's months go together, and each client is held against themselves.
    """

    before: tuple[int, int]
    after: tuple[int, int]
    total: bool
    once: bool

    @property
    def months(self) -> np.ndarray:
        return np.array([last - first + 1 for first, last in (self.before, self.after)], dtype=float)

    def units(self, rows: Rows, attributes: list[str]) -> Rows:
        """The independent units, each with `SUMS`.

        A client's number is their mean over both periods, and a category that changed is blank. Going by either
        period alone would show a regression to the mean as a change.
        """
        early, late = (
            f"(month >= {_first_day(first)} AND month < {_first_day(last + 1)})"
            for first, last in (self.before, self.after)
        )
        sums = dict(zip(SUMS, (f"if({side}, {y}, 0)::DOUBLE" for side in (early, late) for y in "1y"), strict=True))
        if self.once:
            parts = ["client", "month", "spot", "y", *attributes, *(f"{sql} AS {name}" for name, sql in sums.items())]
            return rows.then(f"SELECT {', '.join(parts)} WHERE {early} OR {late}")
        steady = (f"avg({x})" if rows.is_number(x) else f"if(min({x}) = max({x}), min({x}), NULL)" for x in attributes)
        named = {"month": "0", "y": "1", **dict(zip(attributes, steady, strict=True))} | {
            n: f"sum({s})" for n, s in sums.items()
        }
        parts = [f"{sql} AS _{name}" for name, sql in named.items()]
        grouped = rows.then(f"SELECT client, {', '.join(parts)} WHERE {early} OR {late} GROUP BY 1")
        return grouped.then(f"SELECT client, {', '.join(f'_{name} AS {name}' for name in named)}")

    def sizes(self, sums: pd.Series) -> np.ndarray:
        """What each period's total is divided by."""
        return self.months if self.total else sums[["n0", "n1"]].to_numpy(float)

    def slopes(self, sums: pd.Series, growth: float = 1.0) -> np.ndarray:
        """How much one more of each of `SUMS` adds to the figure after, less `growth` times the figure before."""
        weights = ratio([-growth, 1], self.sizes(sums))
        centres = np.zeros(2) if self.total else ratio(sums[["y0", "y1"]].to_numpy(float), self.sizes(sums))
        return np.column_stack([-centres * weights, weights]).ravel()

    def movement(self, sums: pd.Series) -> Movement:
        sizes, totals, slopes = self.sizes(sums), sums[["y0", "y1"]].to_numpy(float), self.slopes(sums)
        before, after = ratio(totals, sizes).tolist()
        error = math.sqrt(sum_of_squares(sums, slopes))
        errors = float(ratio(after - before, error))
        if self.once:  # few events are far from normal
            fit = surprise(totals[1], totals.sum(), ratio(sizes[1], sizes.sum()))
            errors = math.copysign(math.sqrt(2 * ratio(fit * abs(totals.sum()), sums["y0y0"] + sums["y1y1"])), errors)
        return Movement(before, after, error, errors if sizes.all() else 0.0)

    def parts(self, cells: pd.DataFrame, usual: float) -> pd.DataFrame:
        """The change as each cell's `mix`, from its size, and `rate`, from its own mean. They add up exactly.

        In a mean, a cell that grows adds only what it has over `usual`, the mean of those whom it displaces.
        """
        rows, totals = cells[["n0", "n1"]].to_numpy(), cells[["y0", "y1"]].to_numpy()
        weights, means = ratio(rows, self.sizes(cells.sum())), ratio(totals, rows)
        means = np.where(rows > 0, means, means[:, ::-1])
        mix = np.diff(weights).ravel() * (means.mean(axis=1) - (0 if self.total else usual))
        return pd.DataFrame({"mix": mix, "rate": weights.mean(axis=1) * np.diff(means).ravel()}, cells.index)


class Cells(NamedTuple):
    """`FIGURES` under each rule's number, then under -1 for the rest."""

    now: pd.DataFrame
    year_before: pd.DataFrame | None


class TwoPeriods:
    """`rows` have a client, a month's date, a value `y` and the attributes."""

    def __init__(self, rows: Rows, figure: Figure, attributes: list[str]) -> None:
        self.figure, self.attributes, self._rows = figure, attributes, rows
        self.units = figure.units(rows, attributes)
        self.months = self._by_month([])
        before, after = ((first - 12, last - 12) for first, last in (figure.before, figure.after))
        same_season = all((early - late) % 12 == 0 for early, late in zip(before, after, strict=True))
        is_on_record = self.months["month"].min() <= min(*before, *after)
        self._earlier = replace(figure, before=before, after=after) if is_on_record and not same_season else None
        self.whole = self._cells([], self.months)
        self._known: dict[tuple[Rule, ...], Cells] = {(): self.whole}
        self.overall = self.whole.now.loc[-1]
        if not (self.overall["n0"] and self.overall["n1"]):
            raise UserError("One of the two periods has no such clients. Widen the conditions or choose other periods.")

    def with_longer_past(self) -> "TwoPeriods | None":
        """The same later period, against the earlier one stretched back to a year, if there are such months."""
        (first, last), after = self.figure.before, self.figure.after
        start = max(last - 11, int(self.months["month"].min()))
        if start >= first or after < (first, last):
            return None
        return TwoPeriods(self._rows, replace(self.figure, before=(start, last)), self.attributes)

    def cells(self, rules: list[Rule]) -> Cells:
        if (key := tuple(rules)) not in self._known:
            self._known[key] = self._cells(rules, self._by_month(rules) if self.figure.once else None)
        return self._known[key]

    def _by_month(self, rules: list[Rule]) -> pd.DataFrame:
        number, parameters = rule_number_sql(rules)
        figures = "count(*) AS n, sum(y) AS y, sum(y * y) AS yy, count_if(y != 0) AS events"
        days = self._rows.then(f"SELECT {number} AS rule, month AS day, {figures} GROUP BY 1, 2", parameters)
        totals = "sum(COLUMNS(* EXCLUDE (rule, day)))::DOUBLE"
        return days.get(f"SELECT rule, {month_number('day')} AS month, {totals} GROUP BY 1, 2 ORDER BY 1, 2")

    def _cells(self, rules: list[Rule], months: pd.DataFrame | None) -> Cells:
        """Independent rows add up from their months, so one reading serves both years."""

        def of(figure: Figure) -> pd.DataFrame:
            found = _added(months, figure) if figure.once and months is not None else self._paired(rules, figure)
            return found.reindex([*range(len(rules)), -1], columns=list(FIGURES)).fillna(0).astype(float)

        return Cells(of(self.figure), None if self._earlier is None else of(self._earlier))

    def _paired(self, rules: list[Rule], figure: Figure) -> pd.DataFrame:
        number, parameters = rule_number_sql(rules)
        sums = ", ".join(f"sum({sql})::DOUBLE AS {name}" for name, sql in FIGURES.items())
        units = figure.units(self._rows, self.attributes)
        return units.get(f"SELECT {number} AS rule, {sums} GROUP BY 1", parameters).set_index("rule")

    @property
    def events(self) -> int:
        """The rows of the two periods whose value is not zero."""
        months = self.months["month"]
        return int(
            self.months["events"][months.between(*self.figure.before) | months.between(*self.figure.after)].sum()
        )


def _added(months: pd.DataFrame, figure: Figure) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for side, period in enumerate((figure.before, figure.after)):
        sums, n, y = months[months["month"].between(*period)].groupby("rule").sum(), f"n{side}", f"y{side}"
        columns |= {n: sums["n"], n + n: sums["n"], y: sums["y"], n + y: sums["y"], y + y: sums["yy"]}
    found = pd.DataFrame(columns).fillna(0)
    return found.assign(units=found["n0"] + found["n1"])
